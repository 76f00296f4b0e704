// The N-body step and the sum of `benches/workloads`, as a C++ program would have them.

#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

#include "pools.hpp"

namespace {

using vector_t = std::array<float, 3>;

struct particle_t {
    vector_t position, velocity;
    float mass;
    bool operator==(particle_t const &) const = default;
};

/// Never inlined, so that every backend runs the same machine code. GCC's vectorized form of these
/// ordered sums is half again as slow as the scalar one, and as Rust's.
[[gnu::noinline, gnu::optimize("no-tree-vectorize")]]
vector_t acceleration(particle_t const &of, std::vector<particle_t> const &all) {
    constexpr float softening = 1e-2f;
    float x = 0, y = 0, z = 0;
    for (particle_t const &other : all) {
        float const dx = other.position[0] - of.position[0];
        float const dy = other.position[1] - of.position[1];
        float const dz = other.position[2] - of.position[2];
        float const square = softening + dx * dx + dy * dy + dz * dz;
        float const pull = other.mass / (square * std::sqrt(square));
        x += dx * pull, y += dy * pull, z += dz * pull;
    }
    return {x, y, z};
}

template <bool dynamic> class nbody_t {
  public:
    nbody_t(size_t size, size_t) : particles_(size), accelerations_(size) {
        auto unit = [bits = std::mt19937()]() mutable { return std::ldexp(float(bits()), -32); };
        for (particle_t &particle : particles_)
            particle = {{unit(), unit(), unit()}, {}, (0.5f + unit()) / float(size)};
    }

    void step(auto &pool) {
        for_each(pool, [this](size_t i) noexcept {
            accelerations_[i] = acceleration(particles_[i], particles_);
        });
        for_each(pool, [this](size_t i) noexcept {
            constexpr float time_step = 1e-4f;
            for (size_t axis = 0; axis < 3; ++axis) {
                particles_[i].velocity[axis] += accelerations_[i][axis] * time_step;
                particles_[i].position[axis] += particles_[i].velocity[axis] * time_step;
            }
        });
    }

    /// One thread adds up each body's forces, in one order, so the bits must match the serial ones.
    bool check(pool_t &pool) {
        nbody_t expected = *this;
        serial_t serial;
        for (int turn = 0; turn < 2; ++turn) step(pool), expected.step(serial);
        return particles_ == expected.particles_;
    }

  private:
    void for_each(auto &pool, auto body) {
        if constexpr (dynamic) {
            pool.for_dynamic(particles_.size(), body);
        } else {
            pool.for_static(particles_.size(), body);
        }
    }

    std::vector<particle_t> particles_;
    std::vector<vector_t> accelerations_;
};

/// Independent accumulators let the compiler vectorize a float sum.
[[gnu::noinline]] float sum_of(float const *values, size_t count) {
    std::array<float, 16> lanes{};
    for (; count >= lanes.size(); count -= lanes.size())
        for (float &lane : lanes) lane += *values++;
    return std::accumulate(values, values + count,
                           std::accumulate(lanes.begin(), lanes.end(), 0.f));
}

class sum_t {
  public:
    /// Small odd integers around zero keep every partial sum exact, whatever the order of adding.
    sum_t(size_t size, size_t threads) : values_(size), partials_(threads) {
        std::mt19937 bits;
        for (float &value : values_) expected_ += value = float(bits() % 8) * 2 - 7;
    }

    void step(pool_t &pool) {
        pool.for_static(partials_.size(), [this](size_t block) noexcept {
            size_t const first = values_.size() * block / partials_.size();
            size_t const end = values_.size() * (block + 1) / partials_.size();
            partials_[block].sum = sum_of(values_.data() + first, end - first);
        });
        float total = 0;
        for (partial_t const &partial : partials_) total += partial.sum;
        if (total != expected_) was_wrong_ = true;
    }

    /// Every step has the same answer, so a stale partial sum could hide a skipped block.
    bool check(pool_t &pool) {
        for (partial_t &partial : partials_) partial.sum = NAN;
        step(pool);
        return !was_wrong_;
    }

  private:
    struct alignas(128) partial_t {
        float sum;
    };

    std::vector<float> values_;
    std::vector<partial_t> partials_;
    float expected_ = 0;
    bool was_wrong_ = false;
};

} // namespace

struct trial_t {
    virtual std::chrono::nanoseconds time(std::uint64_t count) = 0;
    virtual bool check() = 0;
};

template <class Workload> class started_t final : public trial_t {
  public:
    started_t(size_t size, setup_t setup) : workload_(size, setup.threads), pool_(setup) {}

    std::chrono::nanoseconds time(std::uint64_t count) override {
        std::chrono::nanoseconds elapsed;
        pool_.enter([&] {
            auto const start = std::chrono::steady_clock::now();
            for (std::uint64_t turn = 0; turn < count; ++turn) workload_.step(pool_);
            elapsed = std::chrono::steady_clock::now() - start;
        });
        return elapsed;
    }

    bool check() override {
        bool is_right = false;
        pool_.enter([&] { is_right = workload_.check(pool_); });
        return is_right;
    }

  private:
    // Apart, so that what a pool writes evicts nothing that its threads read.
    alignas(128) Workload workload_;
    alignas(128) pool_t pool_;
};

extern "C" trial_t *cpp_start(size_t workload, size_t size, setup_t setup) noexcept {
    try {
        if (workload == 0) return new started_t<nbody_t<false>>(size, setup);
        if (workload == 1) return new started_t<nbody_t<true>>(size, setup);
        return new started_t<sum_t>(size, setup);
    } catch (std::exception const &error) {
        std::fprintf(stderr, "%s\n", error.what());
        return nullptr;
    }
}

extern "C" std::uint64_t cpp_time(trial_t *trial, std::uint64_t count) noexcept {
    return static_cast<std::uint64_t>(trial->time(count).count());
}

extern "C" bool cpp_check(trial_t *trial) noexcept { return trial->check(); }

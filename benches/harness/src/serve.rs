//! The `main` of a benchmark program.

use std::{env, io, process, thread};

use anyhow::{Context, Result};

use crate::protocol::Command;
use crate::{Entry, measure, neighbours};

/// Carries out the [`Command`] in the program's argument, then exits.
pub fn serve(entries: &[Entry]) -> ! {
    match answer(entries) {
        Ok(json) => {
            println!("{json}");
            process::exit(0)
        }
        Err(error) => {
            eprintln!("{error:#}");
            process::exit(1)
        }
    }
}

fn answer(entries: &[Entry]) -> Result<String> {
    let argument = env::args().nth(1).context("run this program through `cargo xtask bench`")?;
    let command = serde_json::from_str(&argument).context("the argument is not a command")?;
    thread::spawn(|| {
        // An error, like the end of the input, means that the parent has gone.
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        process::exit(1)
    });
    Ok(match command {
        Command::List => {
            serde_json::to_string(&entries.iter().map(Entry::listing).collect::<Vec<_>>())?
        }
        Command::Measure(request) => {
            let (workload, backend) = (&request.workload, &request.backend);
            let entry = entries
                .iter()
                .find(|entry| entry.spec.name == workload && entry.backend == backend)
                .with_context(|| format!("`{backend}` has no workload `{workload}`"))?;
            serde_json::to_string(&measure(entry, &request)?)?
        }
        Command::Spin { core } => neighbours::spin(core),
    })
}

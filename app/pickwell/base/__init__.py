"""What every feature stands on: settings, errors, limits, the database, jobs, mail and access."""

"""What the admin pages stand on: sessions, and work that runs in a child process."""

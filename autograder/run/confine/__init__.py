"""Confinement on Linux: namespaces or Landlock hide the machine, and seccomp closes the rest."""

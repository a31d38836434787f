"""Starting an installation, and checking one that runs."""

"""What the commands need of the machine: programs, files, processes, PHP and MediaWiki."""

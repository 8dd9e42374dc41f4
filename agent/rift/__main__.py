from rift.hosts.cli import main

main()

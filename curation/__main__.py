from curation.cli.app import main

main()

from textnature.cli.app import main

main()

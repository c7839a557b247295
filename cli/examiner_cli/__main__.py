from examiner_cli.main import main

main()

from exacthmm.cli import main

main()

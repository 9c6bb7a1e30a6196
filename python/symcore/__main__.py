from symcore.cli import main

main()

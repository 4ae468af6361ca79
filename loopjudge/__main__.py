from loopjudge.cli import main

main()

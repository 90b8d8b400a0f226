from mathkg.cli import main

main()

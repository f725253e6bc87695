from pigunit_py.cli import main

main()

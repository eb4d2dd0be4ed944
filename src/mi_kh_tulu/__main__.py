from mi_kh_tulu.cli.main import main

raise SystemExit(main())

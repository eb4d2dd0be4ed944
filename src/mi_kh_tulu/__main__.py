from mi_kh_tulu.cli.main import run

run()

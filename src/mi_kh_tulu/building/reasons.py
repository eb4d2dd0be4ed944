from mi_kh_tulu.drop_reasons import REASONS as REASONS

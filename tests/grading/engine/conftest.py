collect_ignore = ["other_engine"]  # It is imported only as `my_engine`, by the checks.

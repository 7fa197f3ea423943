failover_test(report LABEL unit USES failover_page)

SELECT count(*), sum(l_shipdate - o_orderdate), sum(l_quantity)
FROM lineitem ASOF JOIN orders ON l_partkey = o_custkey AND l_shipdate >= o_orderdate

SELECT n_name, y, sum(profit) AS profit FROM (
  SELECT n_name, EXTRACT(year FROM o_orderdate) AS y, l_extendedprice * (1 - l_discount) - ps_supplycost * l_quantity AS profit
  FROM lineitem JOIN (SELECT p_partkey FROM part WHERE p_name LIKE '%green%') green ON l_partkey = p_partkey
    JOIN partsupp ON l_partkey = ps_partkey AND l_suppkey = ps_suppkey JOIN supplier ON l_suppkey = s_suppkey
    JOIN nation ON s_nationkey = n_nationkey JOIN orders ON l_orderkey = o_orderkey) profits
GROUP BY n_name, y ORDER BY n_name, y

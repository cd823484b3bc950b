WITH two AS (SELECT n_nationkey, n_name FROM nation WHERE n_name IN ('FRANCE', 'GERMANY')),
sellers AS (SELECT s_suppkey, n_name AS seller FROM supplier JOIN two ON s_nationkey = n_nationkey),
buyers AS (SELECT c_custkey, n_name AS buyer FROM customer JOIN two ON c_nationkey = n_nationkey),
placed AS (SELECT o_orderkey, buyer FROM orders JOIN buyers ON o_custkey = c_custkey)
SELECT seller, buyer, y, sum(volume) AS revenue FROM (
  SELECT seller, buyer, EXTRACT(year FROM l_shipdate) AS y, l_extendedprice * (1 - l_discount) AS volume
  FROM lineitem JOIN sellers ON l_suppkey = s_suppkey JOIN placed ON l_orderkey = o_orderkey
  WHERE l_shipdate >= DATE '1995-01-01' AND l_shipdate < DATE '1997-01-01' AND seller <> buyer) shipped
GROUP BY seller, buyer, y ORDER BY seller, buyer, y

SELECT p_type LIKE 'PROMO%' AS promoted, sum(l_extendedprice * (1 - l_discount)) AS revenue
FROM lineitem JOIN part ON l_partkey = p_partkey
WHERE l_shipdate >= DATE '1995-09-01' AND l_shipdate < DATE '1995-10-01'
GROUP BY promoted ORDER BY promoted

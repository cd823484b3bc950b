SELECT sum(l_extendedprice * (1 - l_discount)) AS revenue, c_custkey, c_name, c_acctbal, c_address, c_phone, c_comment
FROM lineitem JOIN orders ON l_orderkey = o_orderkey JOIN customer ON o_custkey = c_custkey
WHERE l_returnflag = 'R' AND o_orderdate >= DATE '1993-10-01' AND o_orderdate < DATE '1994-01-01'
GROUP BY c_custkey, c_name, c_acctbal, c_address, c_phone, c_comment ORDER BY revenue DESC LIMIT 20

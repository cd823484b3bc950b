FROM (PIVOT lineitem ON l_shipmode USING sum(l_extendedprice) GROUP BY l_suppkey) ORDER BY l_suppkey LIMIT 10

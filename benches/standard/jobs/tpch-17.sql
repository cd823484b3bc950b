WITH lines AS (
  SELECT l_partkey, l_quantity, l_extendedprice FROM lineitem JOIN part ON l_partkey = p_partkey
  WHERE p_brand = 'Brand#23' AND p_container = 'MED BOX'),
usual AS (SELECT l_partkey AS key, sum(l_quantity) AS quantity, count(*) AS n FROM lines GROUP BY l_partkey)
SELECT sum(l_extendedprice) AS lost FROM lines JOIN usual ON l_partkey = key WHERE l_quantity * n * 5 < quantity

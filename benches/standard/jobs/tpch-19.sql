SELECT sum(l_extendedprice * (1 - l_discount)) AS revenue FROM lineitem JOIN part ON l_partkey = p_partkey
WHERE l_shipmode IN ('AIR', 'AIR REG') AND l_shipinstruct = 'DELIVER IN PERSON' AND (
  p_brand = 'Brand#12' AND p_container LIKE 'SM%' AND l_quantity <= 11 AND p_size <= 5 OR
  p_brand = 'Brand#23' AND p_container LIKE 'MED%' AND l_quantity >= 10 AND l_quantity <= 20 AND p_size <= 10 OR
  p_brand = 'Brand#34' AND p_container LIKE 'LG%' AND l_quantity >= 20 AND l_quantity <= 30 AND p_size <= 15)

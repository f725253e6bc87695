tsv_in = LOAD 'tsv' AS (id:int, yes:boolean, l:long, f:float, d:double, bi:biginteger, bd:bigdecimal, t:datetime, text:chararray, raw:bytearray, pair:(x:int, y:chararray), items:{(x:double, y:chararray)}, counts:map[int], deep:{(inner_bag:{(n:long)}, names:map[chararray])});
tsv_out = FILTER tsv_in BY id > 0;
csv_in = LOAD 'csv' AS (id:int, yes:boolean, l:long, f:float, d:double, bi:biginteger, bd:bigdecimal, t:datetime, text:chararray, raw:bytearray, pair:(x:int, y:chararray), items:{(x:double, y:chararray)}, counts:map[int], deep:{(inner_bag:{(n:long)}, names:map[chararray])});
csv_out = FILTER csv_in BY id > 0;
jsonl_in = LOAD 'jsonl' AS (id:int, yes:boolean, l:long, f:float, d:double, bi:biginteger, bd:bigdecimal, t:datetime, text:chararray, raw:bytearray, pair:(x:int, y:chararray), items:{(x:double, y:chararray)}, counts:map[int], deep:{(inner_bag:{(n:long)}, names:map[chararray])});
jsonl_out = FILTER jsonl_in BY id > 0;

-- How often each word occurs, in any script and whatever its case, the most common first.
--   INPUT: UTF-8 text
%default PIGKIT '.'
%default INPUT '$PIGKIT/scripts/samples/words.txt'

REGISTER '$PIGKIT/udfs/eval.py' USING jython AS ev;

lines = LOAD '$INPUT' USING TextLoader() AS (line:chararray);
found = FOREACH lines GENERATE FLATTEN(ev.word_tokens(line)) AS word;
words = FILTER found BY word IS NOT NULL;
counts = FOREACH (GROUP words BY word) GENERATE group AS word, COUNT(words) AS count;
ranked = ORDER counts BY count DESC, word;

STORE ranked INTO '$OUTPUT';

-- One message for each Message-ID, and every message that has none, as JSON Lines.
-- Of several copies, the first by path and position stays, so every run gives the same one.
--   INPUT: message files, Maildirs, mboxes or tar archives of them, or a folder of any of those
%default PIGKIT '.'
%default INPUT '$PIGKIT/scripts/samples/mail'

REGISTER '$PIGKIT/pigkit.jar';

loaded = LOAD '$INPUT' USING org.pigkit.Loader('loaders/mail.py');
messages = FOREACH loaded GENERATE message_id, path, position, sender, subject, sent, body;

-- A message with no id is a group of its own. The first letter keeps the two kinds of key apart.
copies = GROUP messages BY (
    message_id IS NULL ? CONCAT('p', path, '#', (chararray) position) : CONCAT('i', message_id));
firsts = FOREACH copies {
    in_order = ORDER messages BY path, position;
    first = LIMIT in_order 1;
    GENERATE FLATTEN(first) AS (message_id, path, position, sender, subject, sent, body);
};

STORE firsts INTO '$OUTPUT' USING org.pigkit.Storer('loaders/jsonl.py');

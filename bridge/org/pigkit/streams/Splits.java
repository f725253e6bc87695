package org.pigkit.streams;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.input.CombineFileSplit;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.input.InvalidInputException;
import org.apache.hadoop.mapreduce.security.TokenCache;
import org.apache.pig.data.Tuple;

/** Lists a LOAD's files, and shares them out so that one worker reads all of a task's. */
public final class Splits extends FileInputFormat<Void, Tuple> {
    // What pigkit/streams/inputs.py unpacks.
    private static final Pattern PACKED = Pattern.compile("(?i)\\.(tar|tgz|gz|bz2|deflate)$");
    // A local disk has no blocks to stay near, and each task costs the start of a worker.
    private static final long LOCAL_SPLIT = 128L << 20;
    // A task fails if it skips too much of its input, so a few bad records must not be all that it gets.
    private static final long LEAST_SHARE_WHEN_SKIPPING = 8L << 20;

    private final LoadPlan plan;
    private CompressionCodecFactory codecs;
    private long leastSplit;

    public Splits(LoadPlan plan) {
        this.plan = plan;
    }

    @Override
    public RecordReader<Void, Tuple> createRecordReader(InputSplit split, TaskAttemptContext context) {
        return new RowReader(plan);
    }

    @Override
    public List<InputSplit> getSplits(JobContext job) throws IOException {
        Configuration conf = job.getConfiguration();
        Path first = getInputPaths(job)[0];
        FileSystem files = first.getFileSystem(conf);
        leastSplit = "file".equals(files.getUri().getScheme()) ? LOCAL_SPLIT : 0;
        long limit = conf.getLong("pig.maxCombinedSplitSize", 0);
        // A merge join numbers the splits in one job and reads them in another, which has this setting on.
        if (plan.isRightOfMergeJoin() || conf.getBoolean("pig.noSplitCombination", false)) {
            limit = 0;
        } else if (limit == 0) {
            limit = Math.max(leastSplit, files.getDefaultBlockSize(first));
        }

        List<FileSplit> all = withWholeFilesJoined(super.getSplits(job), conf);
        // An empty file shares a task with its neighbour, because Pig's merge join fails on a split with no rows.
        long least = plan.limitsSkipping() ? LEAST_SHARE_WHEN_SKIPPING : 1;
        long left = all.stream().mapToLong(FileSplit::getLength).sum();
        List<InputSplit> shares = new ArrayList<>();
        List<FileSplit> pieces = new ArrayList<>();
        long size = 0;
        for (FileSplit piece : all) {
            if (!pieces.isEmpty() && size + piece.getLength() > limit && Math.min(size, left) >= least) {
                shares.add(share(pieces));
                pieces.clear();
                size = 0;
            }
            pieces.add(piece);
            size += piece.getLength();
            left -= piece.getLength();
        }
        if (!pieces.isEmpty()) {
            shares.add(share(pieces));
        }
        return shares;
    }

    /** Undoes the splitting of a file whose start says that it must be read whole. Only large files are opened. */
    private List<FileSplit> withWholeFilesJoined(List<InputSplit> splits, Configuration conf) throws IOException {
        String start = plan.wholeIfStartsWith();
        List<FileSplit> joined = new ArrayList<>();
        Map<Path, Boolean> isWhole = new HashMap<>();
        for (InputSplit each : splits) {
            FileSplit piece = (FileSplit) each;
            Path file = piece.getPath();
            if (piece.getStart() > 0 && !start.isEmpty() && !isWhole.containsKey(file)) {
                isWhole.put(file, InputFiles.startsWith(file, start, conf));
            }
            if (piece.getStart() > 0 && isWhole.getOrDefault(file, false)) {
                String[] hosts = joined.remove(joined.size() - 1).getLocations();
                joined.add(new FileSplit(file, 0, piece.getStart() + piece.getLength(), hosts));
            } else {
                joined.add(piece);
            }
        }
        return joined;
    }

    /** What one task reads. The class is Hadoop's own: local Tez cannot load a split's class from a registered jar. */
    private static InputSplit share(List<FileSplit> pieces) throws IOException {
        return new CombineFileSplit(pieces.stream().map(FileSplit::getPath).toArray(Path[]::new),
            pieces.stream().mapToLong(FileSplit::getStart).toArray(),
            // Pig drops a split of no length, but an empty file may mean something to its loader.
            pieces.stream().mapToLong(piece -> Math.max(1, piece.getLength())).toArray(),
            Collections.max(pieces, Comparator.comparingLong(FileSplit::getLength)).getLocations());
    }

    @Override
    protected long computeSplitSize(long blockSize, long minSize, long maxSize) {
        return super.computeSplitSize(Math.max(blockSize, leastSplit), minSize, maxSize);
    }

    @Override
    protected boolean isSplitable(JobContext job, Path file) {
        if (codecs == null) {
            codecs = new CompressionCodecFactory(job.getConfiguration());
        }
        return plan.splits() && !PACKED.matcher(file.getName()).find() && codecs.getCodec(file) == null;
    }

    @Override
    protected List<FileStatus> listStatus(JobContext job) throws IOException {
        Path[] patterns = getInputPaths(job);
        TokenCache.obtainTokensForNamenodes(job.getCredentials(), patterns, job.getConfiguration());
        List<FileStatus> found = new ArrayList<>();
        for (Path pattern : patterns) {
            List<FileStatus> matches = InputFiles.matching(pattern, job.getConfiguration(), plan.entersDotFolders());
            if (matches == null) {
                String problem = InputFiles.isGlob(pattern.toUri().getPath())
                    ? "Input Pattern " + pattern + " matches 0 files" : "Input path does not exist: " + pattern;
                throw new InvalidInputException(Collections.singletonList(new IOException(problem)));
            }
            found.addAll(matches);
        }
        PartitionFilter filter = plan.filter();
        if (filter != null) {
            found.removeIf(file -> !filter.mayMatch(file.getPath()));
        }
        return found;
    }
}

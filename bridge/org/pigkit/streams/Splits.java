package org.pigkit.streams;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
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
    // A local disk has no blocks to stay near, and each task costs the start of a worker.
    private static final long LOCAL_SPLIT = 128L << 20;
    private static final int LOCAL_TASKS_PER_CORE = 4;
    // A task fails if it skips too much of its input, so a few bad records must not be all that it gets.
    private static final long LEAST_SHARE_WHEN_SKIPPING = 8L << 20;

    private final LoadPlan plan;
    private final Set<Path> splittable = new HashSet<>();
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
        FileSplit[] all = super.getSplits(job).toArray(new FileSplit[0]);
        Path first = getInputPaths(job)[0];
        FileSystem files = first.getFileSystem(conf);
        long limit = conf.getLong("pig.maxCombinedSplitSize", 0);
        // A merge join numbers the splits in one job and reads them in another, which has this setting on.
        if (plan.is("right_of_merge_join") || conf.getBoolean("pig.noSplitCombination", false)) {
            limit = 0;
        } else if (limit == 0) {
            limit = Math.max(leastSplit, files.getDefaultBlockSize(first));
        }

        // An empty file shares a task with its neighbour, because Pig's merge join fails on a split with no rows.
        long least = plan.is("limiting_skips") ? LEAST_SHARE_WHEN_SKIPPING : 1;
        long left = Arrays.stream(all).mapToLong(FileSplit::getLength).sum();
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
        return splittable.contains(file);
    }

    @Override
    protected List<FileStatus> listStatus(JobContext job) throws IOException {
        Configuration conf = job.getConfiguration();
        Path[] patterns = getInputPaths(job);
        TokenCache.obtainTokensForNamenodes(job.getCredentials(), patterns, conf);
        List<FileStatus> found = new ArrayList<>();
        for (Path pattern : patterns) {
            if (!found.addAll(InputFiles.matching(pattern, conf, plan.is("entering_dot_folders")))
                    && InputFiles.glob(pattern, conf).length == 0) {
                String problem = InputFiles.isGlob(pattern.toUri().getPath())
                    ? "Input Pattern " + pattern + " matches 0 files" : "Input path does not exist: " + pattern;
                throw new InvalidInputException(Collections.singletonList(new IOException(problem)));
            }
        }
        found.removeIf(file -> plan.isFilteredOut(file.getPath()));
        if ("file".equals(patterns[0].getFileSystem(conf).getUri().getScheme())) {
            long tasks = LOCAL_TASKS_PER_CORE * Runtime.getRuntime().availableProcessors();
            long share = found.stream().mapToLong(FileStatus::getLen).sum() / tasks;
            // A merge join's tasks work the splits out again, perhaps on another machine.
            leastSplit = Math.max(LOCAL_SPLIT, plan.is("right_of_merge_join") ? 0 : share);
        }
        CompressionCodecFactory codecs = new CompressionCodecFactory(conf);
        long least = Math.max(1, getMinSplitSize(job)), most = getMaxSplitSize(job);
        for (FileStatus file : found) {
            Path path = file.getPath();
            boolean isLarge = file.getLen() > computeSplitSize(file.getBlockSize(), least, most);
            if (isLarge && codecs.getCodec(path) == null && !InputFiles.isPacked(path) && plan.maySplit(path, conf)) {
                splittable.add(path);
            }
        }
        return found;
    }
}

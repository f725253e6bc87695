package org.pigkit.streams;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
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
    private static final Pattern PACKED = Pattern.compile("(?i)\\.(tar|tgz|gz|bz2)$");
    // A local disk has no blocks to stay near, and each task costs the start of a worker.
    private static final long LOCAL_SPLIT = 128L << 20;

    private final LoadPlan plan;
    private CompressionCodecFactory codecs;
    private long leastSplit;

    public Splits(LoadPlan plan) {
        this.plan = plan;
    }

    @Override
    public RecordReader<Void, Tuple> createRecordReader(InputSplit split, TaskAttemptContext context) {
        return new RowReader(plan, this);
    }

    @Override
    public List<InputSplit> getSplits(JobContext job) throws IOException {
        Configuration conf = job.getConfiguration();
        Path first = getInputPaths(job)[0];
        FileSystem files = first.getFileSystem(conf);
        leastSplit = "file".equals(files.getUri().getScheme()) ? LOCAL_SPLIT : 0;
        long limit = conf.getLong("pig.maxCombinedSplitSize", 0);
        if (conf.getBoolean("pig.noSplitCombination", false)) {
            limit = 0;
        } else if (limit == 0) {
            limit = Math.max(leastSplit, files.getDefaultBlockSize(first));
        }

        List<InputSplit> shares = new ArrayList<>();
        List<FileSplit> pieces = new ArrayList<>();
        long size = 0;
        for (InputSplit each : super.getSplits(job)) {
            FileSplit piece = (FileSplit) each;
            if (!pieces.isEmpty() && size + piece.getLength() > limit) {
                shares.add(share(pieces));
                pieces.clear();
                size = 0;
            }
            pieces.add(piece);
            size += piece.getLength();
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
        return plan.splits() && !PACKED.matcher(file.getName()).find() && codecs(job).getCodec(file) == null;
    }

    CompressionCodecFactory codecs(JobContext job) {
        if (codecs == null) {
            codecs = new CompressionCodecFactory(job.getConfiguration());
        }
        return codecs;
    }

    /** FileInputFormat's own listing runs `ls` for each local file, to learn its permissions. */
    @Override
    protected List<FileStatus> listStatus(JobContext job) throws IOException {
        Path[] patterns = getInputPaths(job);
        TokenCache.obtainTokensForNamenodes(job.getCredentials(), patterns, job.getConfiguration());
        List<FileStatus> found = new ArrayList<>();
        for (Path pattern : patterns) {
            FileSystem files = pattern.getFileSystem(job.getConfiguration());
            FileStatus[] matches = files.globStatus(pattern);
            if (matches == null || matches.length == 0) {
                String problem = matches == null ? "Input path does not exist: " + pattern
                    : "Input Pattern " + pattern + " matches 0 files";
                throw new InvalidInputException(Collections.singletonList(new IOException(problem)));
            }
            boolean isNamed = matches.length == 1 && matches[0].getPath().getName().equals(pattern.getName());
            collect(files, matches, isNamed, found);
        }
        List<?> filter = plan.filter();
        if (filter != null) {
            found.removeIf(file -> !Partitions.mayMatch(filter, file.getPath(), plan.partitions(), plan.isDeclared()));
        }
        return found;
    }

    private void collect(FileSystem files, FileStatus[] entries, boolean isNamed, List<FileStatus> found)
            throws IOException {
        Arrays.sort(entries);
        for (FileStatus entry : entries) {
            String name = entry.getPath().getName();
            boolean showsDot = entry.isDirectory() && plan.entersDotFolders();
            if (!isNamed && (name.startsWith("_") || (name.startsWith(".") && !showsDot))) {
                continue;
            }
            if (entry.isDirectory()) {
                collect(files, files.listStatus(entry.getPath()), false, found);
            } else {
                found.add(entry);
            }
        }
    }
}

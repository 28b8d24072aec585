// Trains MALLET on a file of one document a line. Every few sweeps it stops the clock, and writes
// the seconds so far and the terms x topics weights as big-endian floats.
// Arguments: file, terms, super-topics (1 for LDA), topics, threads, sweeps, sweeps between writes.
import cc.mallet.topics.PAM4L;
import cc.mallet.topics.ParallelTopicModel;
import cc.mallet.types.Alphabet;
import cc.mallet.types.FeatureSequence;
import cc.mallet.types.Instance;
import cc.mallet.types.InstanceList;
import cc.mallet.util.Randoms;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Supplier;

public class Mallet {
  static final PrintStream OUT = System.out;
  static long started;

  static void report(Supplier<int[][]> source, double prior) {
    long stopped = System.nanoTime();
    try {
      int[][] counts = source.get();
      ByteBuffer bytes = ByteBuffer.allocate(4 + 4 * counts.length * counts[0].length);
      bytes.putFloat((stopped - started) / 1e9f);
      for (int[] row : counts) for (int count : row) bytes.putFloat((float) (count + prior));
      OUT.write(bytes.array(), 0, bytes.capacity());
      OUT.flush();
      // The reader scores these before the clock runs again.
      if (System.in.read() < 0) System.exit(0);
    } catch (java.io.IOException error) {
      throw new RuntimeException(error);
    }
    started += System.nanoTime() - stopped;
  }

  static void lda(InstanceList documents, int topics, int threads, int sweeps, int every) throws Exception {
    ParallelTopicModel model = new ParallelTopicModel(topics, 5, 0.01) {
      @Override
      public String displayTopWords(int words, boolean lines) {
        report(() -> {
          int[][] counts = new int[numTypes][numTopics];
          for (int term = 0; term < numTypes; term++)
            for (int packed : typeTopicCounts[term]) counts[term][packed & topicMask] += packed >> topicBits;
          return counts;
        }, beta);
        return "";
      }
    };
    model.setRandomSeed(1);
    model.addInstances(documents);
    model.setNumThreads(threads);
    model.setNumIterations(sweeps);
    model.setBurninPeriod(20);
    model.setOptimizeInterval(10);
    model.setTopicDisplay(every, 1);
    model.printLogLikelihood = false;
    model.estimate();
  }

  static void pam(InstanceList documents, int supers, int topics, int sweeps, int every) throws Exception {
    var field = PAM4L.class.getDeclaredField("typeSubTopicCounts");
    field.setAccessible(true);
    new PAM4L(supers, topics, 1, 0.01) {
      @Override
      public void printTopWords(int words, boolean lines) {
        try {
          int[][] counts = (int[][]) field.get(this);
          report(() -> counts, 0.01);
        } catch (IllegalAccessException error) {
          throw new RuntimeException(error);
        }
      }
    }.estimate(documents, sweeps, 20, every, 0, null, new Randoms(1));
  }

  public static void main(String[] arguments) throws Exception {
    System.setOut(new PrintStream(OutputStream.nullOutputStream()));
    int[] n = Arrays.stream(arguments, 1, arguments.length).mapToInt(Integer::parseInt).toArray();
    Alphabet terms = new Alphabet();
    for (int term = 0; term < n[0]; term++) terms.lookupIndex(Integer.toString(term));
    InstanceList documents = new InstanceList(terms, null);
    for (String line : Files.readAllLines(Path.of(arguments[0]))) {
      int[] tokens = Arrays.stream(line.split(" ")).mapToInt(Integer::parseInt).toArray();
      documents.add(new Instance(new FeatureSequence(terms, tokens), null, null, null));
    }
    started = System.nanoTime();
    if (n[1] == 1) lda(documents, n[2], n[3], n[4], n[5]);
    else pam(documents, n[1], n[2], n[4], n[5]);
    System.exit(0);
  }
}

/* A computation that spreads: a job makes up to two more, each on a rank of its own. Job 1 is the first. */
enum { DEPTH = 9 };

static int children(int job) { return job >> DEPTH ? 0 : job == 1 || scramble(job) % 4 == 0 ? 2 : 1; }
static int home(int job) { return scramble(job + 5000) % size; }

static int jobs_from(int job) {
  int count = 1;
  for (int i = 0; i < children(job); i++) count += jobs_from(2 * job + i);
  return count;
}

<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="mpisim" tests="7" failures="3" errors="0">
  <testsuite name="scenarios/input/scenario.toml" tests="1" failures="0" errors="0">
    <testcase name="choices on 3 ranks" classname="scenarios/input/scenario.toml" file="scenarios/input/scenario.toml" line="1">
      <system-out>crash[assertion-failed], as expected</system-out>
    </testcase>
  </testsuite>
  <testsuite name="scenarios/platform/scenario.toml" tests="1" failures="0" errors="0">
    <testcase name="choices on 4 ranks" classname="scenarios/platform/scenario.toml" file="scenarios/platform/scenario.toml" line="1">
      <system-out>crash[assertion-failed], as expected</system-out>
    </testcase>
  </testsuite>
  <testsuite name="scenarios/seeded/scenario.toml" tests="1" failures="0" errors="0">
    <testcase name="choices on 4 ranks" classname="scenarios/seeded/scenario.toml" file="scenarios/seeded/scenario.toml" line="1">
      <system-out>crash[assertion-failed], as expected</system-out>
    </testcase>
  </testsuite>
  <testsuite name="scenarios/unrepaired/scenario.toml" tests="1" failures="1" errors="0">
    <testcase name="choices on 2 ranks" classname="scenarios/unrepaired/scenario.toml" file="scenarios/unrepaired/scenario.toml" line="1">
      <failure type="handle-not-freed" message="on failure.schedule, warning[handle-not-freed]: the communicator from MPI_Comm_dup is never freed">warning[handle-not-freed]: the communicator from MPI_Comm_dup is never freed
   --&gt; choices.c:190, in main
    |
190 |   if (!strcmp(task, "leak-communicator")) MPI_Comm_dup(WORLD, &amp;copy);
    |   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
    |   ranks 0 and 1 in MPI_Comm_dup: it is made here
    |
    = fix: Call MPI_Comm_free when it is no longer needed.
    = lesson: mpisim explain handle-not-freed
The program printed:
  
To see it happen again:
  mpisim replay mpisim-schedules/choices-handle-not-freed.schedule</failure>
    </testcase>
  </testsuite>
  <testsuite name="exercise/exercise.toml" tests="3" failures="2" errors="0">
    <testcase name="output on 2 ranks" classname="exercise/exercise.toml" file="exercise/exercise.toml" line="9">
      <system-out>no fault in 1 schedule</system-out>
    </testcase>
    <testcase name="cost on 2 ranks" classname="exercise/exercise.toml" file="exercise/exercise.toml" line="17">
      <failure type="over-limit" message="2 messages, but 0 messages is the most allowed" />
    </testcase>
    <testcase name="cost on 3 ranks" classname="exercise/exercise.toml" file="exercise/exercise.toml" line="17">
      <failure type="over-limit" message="6 messages, but 0 messages is the most allowed" />
    </testcase>
  </testsuite>
</testsuites>

# What `mpisim replay --gdb` teaches gdb. All ranks are fibers of one thread, so gdb's own stack and
# globals are always those of the running rank. Expressions are read as C, whatever the program is in.

define mpi-ranks
  with language c -- call ((void (*)(void)) mpisim_list_ranks)()
end
document mpi-ranks
List the ranks, and the MPI call that each is in.
end

define mpi-stack
  if $argc == 1
    with language c -- mpisim-show-stack $arg0
  else
    help mpi-stack
  end
end
document mpi-stack
Show the stack of any rank.
Usage: mpi-stack RANK
end

define mpi-break
  if $argc == 2
    with language c -- mpisim-break $arg0 $arg1
  else
    help mpi-break
  end
end
document mpi-break
Stop at a line or function in one rank only; "run" then repeats the same execution.
Usage: mpi-break RANK LOCATION
Example: mpi-break 2 ring.c:14
end

# By address, since gdb disables a condition whose symbol is not yet loaded when the program restarts.
define mpisim-break
  mpisim-find-rank
  break $arg1 if *$mpisim_rank == $arg0
end

define mpisim-find-rank
  with language c -- set $mpisim_rank = (int *) &mpisim_current_rank
end

define mpisim-show-stack
  if $arg0 < 0 || $arg0 >= (int) mpisim_rank_count
    printf "There is no such rank: they are 0 to %d.\n", (int) mpisim_rank_count - 1
  else
    if $arg0 == (int) mpisim_current_rank
      backtrace
    else
      set $mpisim_return = ((unsigned long *(*)(int)) mpisim_rank_stack)($arg0)
      if !*$mpisim_return
        printf "Rank %d has no stack: it has ended, or not yet started.\n", $arg0
      end
      while *$mpisim_return
        with listsize 1 -- list *(*$mpisim_return - 1)
        set $mpisim_return++
      end
    end
  end
end

# Applied to each frame, innermost first: finds the first whose code is in mpisim_user_code.
define mpisim-try-frame
  set $mpisim_range = (unsigned long *) &mpisim_user_code
  while $mpisim_found < 0 && *$mpisim_range
    if (unsigned long) $pc >= $mpisim_range[0] && (unsigned long) $pc < $mpisim_range[1]
      set $mpisim_found = $mpisim_level
    end
    set $mpisim_range += 2
  end
  set $mpisim_level++
end

define mpisim-show-fault
  printf "\nStopped at the fault, in rank %d.\n", (int) mpisim_current_rank
  set $mpisim_level = 0
  set $mpisim_found = -1
  frame apply 64 -q -s mpisim-try-frame
end

define mpisim-at-fault
  with language c -- mpisim-show-fault
  if $mpisim_found >= 0
    frame level $mpisim_found
  else
    frame
  end
  echo Also try: mpi-ranks, mpi-stack RANK, mpi-break RANK LOCATION.\n
end

set breakpoint pending on
set debuginfod enabled off
set print thread-events off

break mpisim_fault
commands
  silent
  mpisim-at-fault
end

catch signal SIGSEGV SIGBUS SIGFPE SIGILL SIGABRT
commands
  silent
  mpisim-at-fault
end

# Where gdb may not turn off address randomisation, as in a container, each run loads the library elsewhere.
catch load libmpisim
commands
  silent
  mpisim-find-rank
  continue
end

set breakpoint pending auto

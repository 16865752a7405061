import queue
import threading
import time

from mpi4py import MPI

world = MPI.COMM_WORLD
heard: queue.Queue[int] = queue.Queue()
listener = threading.Thread(target=lambda: heard.put(world.recv(source=1 - world.rank)))
listener.start()
time.sleep(0.1)
world.ssend(world.rank, dest=1 - world.rank)
assert heard.get() == 1 - world.rank
listener.join()

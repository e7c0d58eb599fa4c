"""The system calls that student code may make. Any other fails as if it did not exist.

Not among them: sockets, `setsid` (one signal ends the whole process group), `memfd_create` and
System V memory (outside the memory limit), mounts, namespaces, tracing and changes of identity.
"""

import ctypes
import errno
import functools
import os
import socket
import struct
import tempfile

from autograder.run.confine import libc

ALLOWED = """
    read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek close
    close_range dup dup2 dup3 pipe pipe2 sendfile copy_file_range fsync fdatasync fadvise64
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink
    readlinkat getdents getdents64 getcwd chdir fchdir creat ftruncate flock
    mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 link linkat symlink symlinkat
    getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr
    brk mmap munmap mremap mprotect madvise msync mincore mbind get_mempolicy membarrier
    futex set_robust_list set_tid_address rseq arch_prctl sched_yield sched_getaffinity getcpu
    sched_getparam sched_getscheduler sched_get_priority_max sched_get_priority_min getpriority
    fork vfork execve exit exit_group wait4 waitid restart_syscall
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigpending rt_sigtimedwait
    sigaltstack pause alarm setitimer getitimer
    nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times getrusage
    getpid getppid gettid getpgrp getpgid getsid getuid geteuid getgid getegid getresuid
    getresgid getgroups getrlimit uname sysinfo getrandom
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait
    eventfd eventfd2 sendto recvfrom shutdown getsockname getpeername getsockopt
"""
# Only namespaces keep these inside the scratch folder. `shutil.copy` needs them to succeed.
METADATA = "chmod fchmod fchmodat umask utime utimes utimensat futimesat"
FCNTL = (0, 1, 2, 3, 4, 5, 6, 7, 1030)  # duplicates, flags and locks; not F_SETOWN, which signals
IOCTL = (0x541B, 0x5421, 0x5450, 0x5451)  # FIONREAD, FIONBIO, FIONCLEX, FIOCLEX
PRCTL = (15, 16)  # set and get a thread's name
NEW_NAMESPACE_OR_PARENT = 0x7E028000
SOCKET_TYPE_MASK = 0xF
PR_SET_SECCOMP, MODE_FILTER = 22, 2


def restrict(*, private_files: bool, private_signals: bool) -> None:
    code = program(private_files, None if private_signals else os.getpid())
    buffer = ctypes.create_string_buffer(code)
    header = struct.pack("HP", len(code) // 8, ctypes.addressof(buffer))
    libc.call("prctl", PR_SET_SECCOMP, MODE_FILTER, header, 0, 0)


@functools.cache
def program(private_files: bool, only_pid: int | None) -> bytes:
    """Compiling takes longer than a fork, so the warm parent does it for its children."""
    import pyseccomp as seccomp  # needs libseccomp, so its absence is a failed confinement

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))

    def allow(name: str, *conditions: object) -> None:
        rules.add_rule(seccomp.ALLOW, name, *conditions)

    def equals(position: int, value: int, mask: int = 0xFFFFFFFF) -> object:
        return seccomp.Arg(position, seccomp.MASKED_EQ, mask, value)

    for name in ALLOWED.split():
        allow(name)
    for name in METADATA.split():
        rules.add_rule(seccomp.ALLOW if private_files else seccomp.ERRNO(0), name)
    for name, flags in (("open", 1), ("openat", 2)):
        # Early Landlock lets a file that is opened for reading be emptied by O_TRUNC.
        allow(name, equals(flags, 0, os.O_TRUNC))
        allow(name, equals(flags, os.O_WRONLY, os.O_ACCMODE))
        allow(name, equals(flags, os.O_RDWR, os.O_ACCMODE))
    for name, position, values in (("fcntl", 1, FCNTL), ("ioctl", 1, IOCTL), ("prctl", 0, PRCTL)):
        for value in values:
            allow(name, equals(position, value))
    allow("clone", equals(0, 0, NEW_NAMESPACE_OR_PARENT))
    allow("prlimit64", equals(0, 0))
    # asyncio needs a pair. A datagram pair could send to any socket by its path.
    allow("socketpair", equals(0, socket.AF_UNIX), equals(1, socket.SOCK_STREAM, SOCKET_TYPE_MASK))
    rules.add_rule(seccomp.ERRNO(errno.EACCES), "socket")
    for name in ("kill", "tgkill"):
        allow(name) if only_pid is None else allow(name, equals(0, only_pid))
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()

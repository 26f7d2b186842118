// SPDX-License-Identifier: GPL-2.0
/*
 * syscall_cases MODE: system calls whose arguments and results are known. It
 * makes its files in the current directory, and removes them.
 *
 *   variety    many kinds of call, from one thread, the same on every run
 *   paths      path names that are hard to get right
 *   call N     system call number N, with the arguments AT_FDCWD, "/some/where", 0, 0, 0
 *   handoff    a poll() that a child's write() comes in the middle of
 *   major      one major page fault, on the second page of the file "cold"
 *   touch      no end of minor page faults, in touch_pages()
 *   big N      N calls of setxattr(), each of which takes 5000 bytes from kmalloc()
 *   spin [N]   N calls of getppid(), or no end of them
 */
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#define PAGE 4096

static long must(long result)
{
	if (result < 0)
		err(1, "a call that should work");
	return result;
}

static void must_fail(long result)
{
	if (result >= 0)
		errx(1, "a call that should fail did not");
}

static void on_signal(int sig)
{
	(void)sig;
}

static void files(void)
{
	char here[PAGE], text[64];
	struct stat st;
	int dir, fd;

	must(mkdir("box", 0750));
	must(syscall(SYS_getcwd, here, sizeof(here) - 8));
	dir = must(open(strcat(here, "/box"), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
	fd = must(openat(dir, "one", O_RDWR | O_CREAT | O_EXCL | O_APPEND, 0640));
	must(write(fd, "some text", 9));
	must(lseek(fd, -4, SEEK_END));
	must(pread(fd, text, sizeof(text), 2));
	must(fstat(fd, &st));
	must(ftruncate(fd, 1L << 33));
	must(fchmod(fd, 0600));
	must(flock(fd, LOCK_EX | LOCK_NB));
	must(dup2(fd, 17));
	must(fsync(17));
	must(close(must(fcntl(17, F_DUPFD_CLOEXEC, 30))));
	must(close(17));
	must_fail(close(17));
	must(close(fd));

	must(renameat2(dir, "one", AT_FDCWD, "box/two", RENAME_NOREPLACE));
	must(link("box/two", "box/three"));
	must(symlink("nowhere", "box/link"));
	must(readlink("box/link", text, sizeof(text)));
	must(fstatat(dir, "link", &st, AT_SYMLINK_NOFOLLOW));
	must_fail(access("box/link", R_OK | W_OK));
	must_fail(rmdir("box"));
	must_fail(open("box/two/below", O_WRONLY | O_TRUNC | O_NONBLOCK));
	must(unlinkat(dir, "two", 0));
	must(unlink("box/three"));
	must(unlink("box/link"));
	must(unlinkat(AT_FDCWD, "box", AT_REMOVEDIR));
}

static void channels(void)
{
	struct epoll_event event = { .events = EPOLLIN };
	int ends[2], counter, watcher;
	char text[8];

	must(pipe2(ends, O_CLOEXEC | O_NONBLOCK));
	must_fail(read(ends[0], text, sizeof(text)));
	must(write(ends[1], "ping", 4));
	must(read(must(dup(ends[0])), text, sizeof(text)));

	must(socketpair(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0, ends));
	must(send(ends[0], "ping", 4, MSG_DONTWAIT | MSG_NOSIGNAL));
	must(recv(ends[1], text, sizeof(text), MSG_PEEK));
	must(shutdown(ends[0], SHUT_WR));

	counter = must(eventfd(3, EFD_CLOEXEC));
	watcher = must(epoll_create1(EPOLL_CLOEXEC));
	must(epoll_ctl(watcher, EPOLL_CTL_ADD, counter, &event));
	must(read(counter, text, sizeof(text)));
}

static void variety(void)
{
	char *map = mmap(NULL, 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	must(mprotect(map, PAGE, PROT_READ | PROT_WRITE));
	must(madvise(map, PAGE, MADV_DONTNEED));
	must(munmap(map, 2 * PAGE));
	files();
	channels();
	signal(SIGUSR1, on_signal);
	must(kill(getpid(), SIGUSR1));
	must_fail(kill(0x7ffffffe, SIGTERM));
}

static void paths(void)
{
	int fd = must(open("page", O_RDWR | O_CREAT, 0600));
	char name[PAGE] = "/changed/before";

	/* Nothing has touched the page that this name is on. */
	must(write(fd, "/not/yet/mapped", 16));
	must(unlink("page"));
	must_fail(open(mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, fd, 0), O_RDONLY));

	must_fail(open(name, O_RDONLY));
	strcpy(name, "/changed/after");
	must_fail(open(name, O_RDONLY));
	must_fail(link(name, name));
	must_fail(open("", O_RDONLY));
	must_fail(syscall(SYS_openat, AT_FDCWD, 8L, O_RDONLY));
	must_fail(open("/\033[2J\n\"quoted\"\xff", O_RDONLY));
	for (int i = 0; i < PAGE - 1; i++)
		name[i] = i % 8 ? 'x' : '/';
	must_fail(open(name, O_RDONLY));
	must_fail(syscall(5000, 1L, 2L));
}

static int parent_sleeps(void)
{
	char path[32], text[256] = "";
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/stat", getppid());
	fd = must(open(path, O_RDONLY));
	must(read(fd, text, sizeof(text) - 1));
	close(fd);
	return !!strstr(text, ") S ");
}

static void handoff(void)
{
	struct pollfd wanted = { .events = POLLIN };
	int ends[2];

	must(pipe(ends));
	wanted.fd = ends[0];
	if (!must(fork())) {
		while (!parent_sleeps())
			usleep(10000);
		usleep(200000);
		_exit(write(ends[1], "", 1) != 1);
	}
	must(poll(&wanted, 1, -1));
	must(wait(NULL));
}

static void major(void)
{
	int fd = must(open("cold", O_RDWR | O_CREAT, 0600));
	static char pages[2 * PAGE];
	char *map;

	must(write(fd, pages, sizeof(pages)));
	must(fsync(fd));
	posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
	map = mmap(NULL, sizeof(pages), PROT_READ, MAP_SHARED, fd, 0);
	printf("%p\n", map + PAGE + 16);
	must(map[PAGE + 16]);
	must(unlink("cold"));
}

static __attribute__((noipa)) void touch_pages(char *page)
{
	*page = 1;
}

static void touch(void)
{
	char *page = mmap(NULL, PAGE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	for (;;) {
		touch_pages(page);
		must(madvise(page, PAGE, MADV_DONTNEED));
		usleep(1000);
	}
}

static void big(long times)
{
	static char value[5000];

	while (times--)
		must_fail(setxattr("/proc", "user.big", value, sizeof(value), 0));
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";
	long times = argc > 2 ? atol(argv[2]) : -1;

	if (!strcmp(mode, "variety"))
		variety();
	else if (!strcmp(mode, "paths"))
		paths();
	else if (!strcmp(mode, "call"))
		must_fail(syscall(times, AT_FDCWD, "/some/where", 0L, 0L, 0L));
	else if (!strcmp(mode, "handoff"))
		handoff();
	else if (!strcmp(mode, "major"))
		major();
	else if (!strcmp(mode, "touch"))
		touch();
	else if (!strcmp(mode, "big"))
		big(times);
	else if (!strcmp(mode, "spin"))
		while (times--)
			getppid();
	else
		errx(2, "usage: syscall_cases variety|paths|call N|handoff|major|touch|big N|spin [N]");
	return 0;
}

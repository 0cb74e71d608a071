// SPDX-License-Identifier: GPL-2.0-only
#include "live/registry.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/strbuf.h"
#include "base/text_file.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

int lab_name_parse(const char *text, struct lab_name *name, struct error *err)
{
	size_t length = strspn(text, NAME_LETTERS);

	if (!length || text[length] || length > LAB_NAME_LENGTH)
		return error_input(err,
				   "\"%s\" cannot name a lab. Use up to %d letters, digits, "
				   "\"-\" and \"_\".",
				   text, LAB_NAME_LENGTH);
	memcpy(name->text, text, length + 1);
	return 0;
}

struct lab_name lab_name_of_file(const char *path)
{
	const char *base = path ? path_base(path) : "";
	struct lab_name name = { "lab" };
	int length = strcspn(base, ".");

	if (length)
		snprintf(name.text, sizeof(name.text), "%.*s", length, base);
	for (char *c = name.text; *c; c++)
		if (!strchr(NAME_LETTERS, *c))
			*c = '-';
	return name;
}

/* Not under XDG_RUNTIME_DIR, which su and cron lack, and which goes at logout. */
static const char *folder(void)
{
	const char *chosen = getenv("ROCELAB_STATE_DIR");
	static char usual[32];

	snprintf(usual, sizeof(usual), "/tmp/rocelab-%u", geteuid());
	return chosen && *chosen ? chosen : usual;
}

char *registry_path(const struct lab_name *name, const char *suffix)
{
	return xasprintf("%s/%s%s", folder(), name->text, suffix);
}

/* Opens the folder and locks it, so that no lab is taken for dead between bind and listen. */
static int lock_folder(struct error *err)
{
	struct stat status;
	int fd;

	if (mkdir(folder(), 0700) && errno != EEXIST)
		return error_errno(err, "cannot make %s (ROCELAB_STATE_DIR names another folder)",
				   folder());
	fd = open(folder(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (fd >= 0 && !fstat(fd, &status) && status.st_uid == geteuid() &&
	    !(status.st_mode & 0077) && !flock(fd, LOCK_EX))
		return fd;
	if (fd >= 0)
		close(fd);
	return error_system(err,
			    "%s must be a folder of yours that nobody else can enter "
			    "(mode 700). Mend it, or name another in ROCELAB_STATE_DIR.",
			    folder());
}

/* A socket's path is short, so it is reached through the open folder. */
static struct sockaddr_un address_of(int folder_fd, const struct lab_name *name)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d/%s.sock", folder_fd,
		 name->text);
	return address;
}

/* Returns a connected socket, or a negative errno. */
static int dial(int folder_fd, const struct lab_name *name)
{
	struct sockaddr_un address = address_of(folder_fd, name);
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), error;

	if (fd < 0)
		return -errno;
	if (!connect(fd, (struct sockaddr *)&address, sizeof(address)))
		return fd;
	error = errno;
	close(fd);
	return -error;
}

static bool is_up(int folder_fd, const struct lab_name *name)
{
	int fd = dial(folder_fd, name);

	if (fd >= 0)
		close(fd);
	return fd != -ECONNREFUSED && fd != -ENOENT;
}

static bool pass_on_last_words(const struct lab_name *name, const char *log)
{
	struct error ignored;
	char *words = text_read(log, &ignored);
	bool failed = words && strstr(words, LOG_FAILURE);

	if (words && *words)
		fprintf(stderr, "The lab \"%s\" has ended.\n%s", name->text, words);
	free(words);
	return failed;
}

static bool clear(const struct lab_name *name)
{
	char *socket = registry_path(name, ".sock"), *log = registry_path(name, ".log");
	char *out = registry_path(name, ".out");
	bool failed = pass_on_last_words(name, log);

	unlink(log);
	if (!unlink(socket) && rmdir(out) && errno == ENOTEMPTY)
		fprintf(stderr, "The files that \"%s\" wrote are kept in %s.\n", name->text, out);
	free(socket);
	free(log);
	free(out);
	return failed;
}

bool registry_clear(const struct lab_name *name)
{
	struct error ignored;
	int folder_fd = lock_folder(&ignored);
	bool failed;

	if (folder_fd < 0)
		return false;
	failed = !is_up(folder_fd, name) && clear(name);
	close(folder_fd);
	return failed;
}

static int is_socket(const struct dirent *entry)
{
	return !strcmp(entry->d_name + strspn(entry->d_name, NAME_LETTERS), ".sock");
}

int registry_list(struct lab_name **names, size_t *count, struct error *err)
{
	int folder_fd = lock_folder(err), found;
	struct dirent **entries = NULL;

	*names = NULL;
	*count = 0;
	if (folder_fd < 0)
		return -1;
	found = scandirat(folder_fd, ".", &entries, is_socket, alphasort);
	if (found < 0)
		error_errno(err, "cannot read %s", folder());
	for (int i = 0; i < found; i++) {
		struct lab_name name = lab_name_of_file(entries[i]->d_name);

		if (is_up(folder_fd, &name))
			*ARRAY_PUSH(*names, *count) = name;
		else
			clear(&name);
		free(entries[i]);
	}
	free(entries);
	close(folder_fd);
	return found < 0 ? -1 : 0;
}

int registry_choose(const char *given, struct lab_name *name, struct error *err)
{
	const char *wanted = given ?: getenv("ROCELAB_LAB");
	struct strbuf others = { 0 };
	struct lab_name *names;
	bool found = false;
	size_t count;

	if (wanted && !*wanted)
		wanted = NULL;
	if (registry_list(&names, &count, err))
		return -1;
	for (size_t i = 0; i < count; i++) {
		if (wanted ? !strcmp(wanted, names[i].text) : count == 1) {
			*name = names[i];
			found = true;
		}
		strbuf_separate(&others, ", ");
		strbuf_puts(&others, names[i].text);
	}
	if (!count)
		error_input(err, "no lab is up. Start one with \"rocelab up\".");
	else if (!wanted)
		error_input(err, "several labs are up: %s. Name one with --lab.", others.data);
	else
		error_input(err, "no lab \"%s\" is up. These are: %s.", wanted, others.data);
	strbuf_free(&others);
	free(names);
	return found ? 0 : -1;
}

static int listen_at(int folder_fd, const struct lab_name *name, struct error *err)
{
	struct sockaddr_un address = address_of(folder_fd, name);
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	if (fd >= 0 && !bind(fd, (struct sockaddr *)&address, sizeof(address)) &&
	    !chmod(address.sun_path, 0600) && !listen(fd, SOMAXCONN))
		return fd;
	error_errno(err, "cannot make the lab's socket in %s", folder());
	if (fd >= 0)
		close(fd);
	return -1;
}

int registry_claim(const struct lab_name *name, struct error *err)
{
	int folder_fd = lock_folder(err), fd;

	if (folder_fd < 0)
		return -1;
	if (is_up(folder_fd, name)) {
		fd = error_input(err,
				 "the lab \"%s\" is already up. End it with \"rocelab down %s\", "
				 "or give the new one another name with --lab.",
				 name->text, name->text);
	} else {
		clear(name);
		fd = listen_at(folder_fd, name, err);
	}
	close(folder_fd);
	return fd;
}

pid_t registry_own_peer(int fd)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) || peer.uid != geteuid())
		return -1;
	return peer.pid;
}

int registry_connect(const struct lab_name *name, struct error *err)
{
	int folder_fd = lock_folder(err), fd;

	if (folder_fd < 0)
		return -1;
	fd = dial(folder_fd, name);
	close(folder_fd);
	if (fd < 0)
		return error_system(err, "cannot reach the lab \"%s\": %s.", name->text,
				    strerror(-fd));
	return fd;
}

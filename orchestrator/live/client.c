// SPDX-License-Identifier: GPL-2.0-only
#include "live/client.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <termios.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/channel.h"
#include "base/doc.h"
#include "base/file.h"

/* How often a command in the background looks whether it has been given the terminal. */
#define BACKGROUND_MS 200
#define RUNNING (-2)

struct client {
	struct channel channel;
	json_t *answer;
	int signals;
	int interrupts;
	bool wants_input;
	int status; /* or RUNNING */
};

static void take_message(struct client *client, const struct message *message)
{
	if (json_object_get(message->json, "exit")) {
		client->status = (int)doc_number(message->json, "exit");
		client->answer = json_incref(json_object_get(message->json, "answer"));
	} else if (doc_true(message->json, "taken")) {
		client->wants_input = true;
	} else if (write_all((int)doc_whole(message->json, "stream"), message->blob,
			     message->blob_size)) {
		client->status = errno == EPIPE ? 128 + SIGPIPE : STATUS_NO_VERDICT;
		if (errno != EPIPE)
			perror("rocelab: cannot write the output");
	}
}

/* One stretch of input is under way at a time, so a program that reads slowly slows its source. */
static void pass_input(struct client *client)
{
	static char bytes[LIVE_BACKLOG / 2];
	ssize_t got = read(STDIN_FILENO, bytes, sizeof(bytes));

	if (got < 0 && (errno == EINTR || errno == EAGAIN))
		return;
	channel_send(&client->channel,
		     json_pack("{ss sb sb}", "do", "tell", "input", true, "end", got <= 0), bytes,
		     got < 0 ? 0 : got);
	client->wants_input = false;
}

/* A third Ctrl-C leaves, which kills a program that ignores it. */
static void pass_signal(struct client *client)
{
	struct signalfd_siginfo info;
	struct winsize size;
	int signal;

	if (read(client->signals, &info, sizeof(info)) != sizeof(info))
		return;
	signal = info.ssi_signo;
	if (signal == SIGWINCH) {
		if (!ioctl(STDIN_FILENO, TIOCGWINSZ, &size))
			channel_send(&client->channel,
				     json_pack("{ss si si}", "do", "tell", "rows", size.ws_row,
					       "columns", size.ws_col),
				     NULL, 0);
	} else if (signal == SIGINT && ++client->interrupts == 3) {
		client->status = 128 + SIGINT;
	} else {
		channel_send(&client->channel, json_pack("{ss si}", "do", "tell", "signal", signal),
			     NULL, 0);
	}
}

/* Reading the terminal from the background would stop this process, as in `rocelab exec ... &`. */
static bool in_background(void)
{
	pid_t foreground = tcgetpgrp(STDIN_FILENO);

	return foreground > 0 && foreground != getpgrp();
}

static void pump(struct client *client)
{
	bool background = client->wants_input && in_background();
	struct pollfd fds[] = {
		channel_pollfd(&client->channel),
		{ client->wants_input && !background ? STDIN_FILENO : -1, POLLIN, 0 },
		{ client->signals, POLLIN, 0 },
	};
	struct message message;

	poll(fds, ARRAY_SIZE(fds), background ? BACKGROUND_MS : -1);
	if (fds[1].revents && !in_background())
		pass_input(client);
	if (fds[2].revents)
		pass_signal(client);
	channel_flush(&client->channel);
	if (client->status == RUNNING && !channel_receive(&client->channel, &message, 0)) {
		take_message(client, &message);
		message_free(&message);
	}
	if (client->status == RUNNING && client->channel.closed) {
		fputs("rocelab: the lab has gone.\n", stderr);
		client->status = STATUS_NO_VERDICT;
	}
}

/* A signal that is ignored, as under nohup, stays so. */
static int catch_signals(unsigned int flags, sigset_t *before)
{
	static const int passed_on[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };
	struct sigaction action;
	sigset_t caught;

	sigemptyset(&caught);
	for (size_t i = 0; flags & CLIENT_SIGNALS && i < ARRAY_SIZE(passed_on); i++)
		if (!sigaction(passed_on[i], NULL, &action) && action.sa_handler != SIG_IGN)
			sigaddset(&caught, passed_on[i]);
	if (flags & CLIENT_TERMINAL)
		sigaddset(&caught, SIGWINCH);
	sigprocmask(SIG_BLOCK, &caught, before);
	return signalfd(-1, &caught, SFD_CLOEXEC);
}

static bool make_raw(struct termios *cooked)
{
	struct termios raw;

	if (tcgetattr(STDIN_FILENO, cooked))
		return false;
	raw = *cooked;
	cfmakeraw(&raw);
	return !tcsetattr(STDIN_FILENO, TCSADRAIN, &raw);
}

static void converse(struct client *client, unsigned int flags)
{
	sighandler_t on_pipe = signal(SIGPIPE, SIG_IGN);
	struct termios cooked;
	sigset_t before;
	bool raw;

	client->signals = catch_signals(flags, &before);
	raw = flags & CLIENT_TERMINAL && make_raw(&cooked);
	while (client->status == RUNNING)
		pump(client);
	if (raw)
		tcsetattr(STDIN_FILENO, TCSADRAIN, &cooked);
	close(client->signals);
	channel_close(&client->channel);
	sigprocmask(SIG_SETMASK, &before, NULL);
	signal(SIGPIPE, on_pipe);
}

int client_request(const struct lab_name *lab, json_t *request, unsigned int flags, json_t **answer)
{
	struct client client = { .wants_input = flags & CLIENT_INPUT, .status = RUNNING };
	struct error err;

	client.channel.fd = request ?
				    registry_connect(lab, &err) :
				    error_input(&err, "what is sent to a lab must be UTF-8 text.");
	if (client.channel.fd < 0) {
		json_decref(request);
		return error_print(&err, stderr);
	}
	channel_send(&client.channel, request, NULL, 0);
	fflush(stdout);
	converse(&client, flags);
	if (answer)
		*answer = client.answer;
	return client.status;
}

json_t *client_ask(const struct lab_name *lab, json_t *request, int *status)
{
	json_t *answer = NULL;

	*status = client_request(lab, request, 0, &answer);
	return answer;
}

/* Programs are root in the lab, and get the lab's tc plugin. What is not UTF-8 is left out. */
static json_t *environment(void)
{
	json_t *env = json_object();

	for (char **entry = environ; *entry; entry++) {
		const char *equals = strchr(*entry, '=');

		if (equals && equals != *entry)
			json_object_setn_new(env, *entry, equals - *entry, json_string(equals + 1));
	}
	json_object_set_new(env, "PATH",
			    json_sprintf("%s:/usr/sbin:/sbin", getenv("PATH") ?: "/usr/bin:/bin"));
	json_object_del(env, "TC_LIB_DIR");
	return env;
}

int client_exec(const struct lab_name *lab, const char *node, char *const *argv, bool terminal)
{
	struct winsize size = { .ws_row = 24, .ws_col = 80 };
	json_t *words = json_array(), *request;
	char *dir = getcwd(NULL, 0);
	bool valid = true;

	for (; *argv; argv++)
		valid &= !json_array_append_new(words, json_string(*argv));
	if (terminal)
		ioctl(STDIN_FILENO, TIOCGWINSZ, &size);
	request = json_pack("{ss ss so so ss ss si si}", "do", "exec", "node", node, "argv", words,
			    "env", environment(), "dir", dir ?: "/", "io",
			    terminal ? "terminal" : "pipes", "rows", size.ws_row, "columns",
			    size.ws_col);
	free(dir);
	if (!valid) {
		json_decref(request);
		request = NULL;
	}
	return client_request(lab, request,
			      CLIENT_SIGNALS | CLIENT_INPUT | (terminal ? CLIENT_TERMINAL : 0),
			      NULL);
}

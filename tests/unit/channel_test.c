// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <jansson.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/channel.h"

#define LARGE_BYTES (3 << 20)

static struct channel near, far;

static int connect_ends(void **state)
{
	int ends[2];

	(void)state;
	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
		return -1;
	near = (struct channel){ ends[0], ends[0] };
	far = (struct channel){ ends[1], ends[1] };
	return 0;
}

static int close_ends(void **state)
{
	(void)state;
	close(near.read_fd);
	close(far.read_fd);
	return 0;
}

static void a_blob_larger_than_a_pipe_arrives_whole(void **state)
{
	static uint8_t blob[LARGE_BYTES];
	json_t *json = json_pack("{ss}", "do", "this");
	struct message message;
	struct channel piped;
	int ends[2], status;

	(void)state;
	for (size_t i = 0; i < sizeof(blob); i++)
		blob[i] = i % 251;
	assert_int_equal(pipe(ends), 0);
	piped = (struct channel){ ends[0], ends[1] };
	if (!fork())
		_exit(channel_send(&piped, json, blob, sizeof(blob)) ||
		      channel_send(&piped, json, NULL, 0));

	assert_int_equal(channel_receive(&piped, &message, CHANNEL_FOREVER), 0);
	assert_true(json_equal(message.json, json));
	assert_int_equal(message.blob_size, sizeof(blob));
	assert_memory_equal(message.blob, blob, sizeof(blob));
	message_free(&message);
	assert_int_equal(channel_receive(&piped, &message, CHANNEL_FOREVER), 0);
	assert_null(message.blob);
	message_free(&message);
	wait(&status);
	assert_int_equal(status, 0);
	json_decref(json);
}

static void ignore(int signal)
{
	(void)signal;
}

static void a_timeout_or_a_signal_loses_nothing(void **state)
{
	struct itimerval often = { { 0, 1000 }, { 0, 1000 } };
	json_t *json = json_object();
	struct message message;

	(void)state;
	assert_int_equal(channel_receive(&near, &message, 0), -ETIMEDOUT);
	signal(SIGALRM, ignore);
	setitimer(ITIMER_REAL, &often, NULL);
	assert_int_equal(channel_receive(&near, &message, CHANNEL_FOREVER), -EINTR);
	setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
	assert_int_equal(channel_send(&far, json, "x", 1), 0);
	assert_int_equal(channel_receive(&near, &message, 0), 0);
	assert_memory_equal(message.blob, "x", 1);
	message_free(&message);
	json_decref(json);
}

static void a_peer_that_left_is_reported(void **state)
{
	json_t *json = json_object();
	struct message message;

	(void)state;
	assert_int_equal(write(far.write_fd, "RLB1", 4), 4);
	shutdown(far.write_fd, SHUT_RDWR);
	assert_int_equal(channel_receive(&near, &message, CHANNEL_FOREVER), -EPIPE);
	assert_int_equal(channel_send(&near, json, NULL, 0), -EPIPE);
	json_decref(json);
}

static void only_a_framed_object_is_a_message(void **state)
{
	json_t *list = json_array();
	struct message message;

	(void)state;
	assert_int_equal(channel_send(&far, list, NULL, 0), 0);
	assert_int_equal(channel_receive(&near, &message, 0), -EBADMSG);
	assert_null(message.json);
	assert_int_equal(write(far.write_fd, "hello, world", 12), 12);
	assert_int_equal(channel_receive(&near, &message, 0), -EBADMSG);
	json_decref(list);
}

#define CONNECTED(test) cmocka_unit_test_setup_teardown(test, connect_ends, close_ends)

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_blob_larger_than_a_pipe_arrives_whole),
		CONNECTED(a_timeout_or_a_signal_loses_nothing),
		CONNECTED(a_peer_that_left_is_reported),
		CONNECTED(only_a_framed_object_is_a_message),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

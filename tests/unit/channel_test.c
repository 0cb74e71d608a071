// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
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
	near = (struct channel){ ends[0] };
	far = (struct channel){ ends[1] };
	return 0;
}

static int close_ends(void **state)
{
	(void)state;
	channel_close(&near);
	channel_close(&far);
	return 0;
}

static uint8_t large[LARGE_BYTES];

static void fill_large(void)
{
	for (size_t i = 0; i < sizeof(large); i++)
		large[i] = i % 251;
}

static void assert_large(struct message *message)
{
	assert_string_equal(json_string_value(json_object_get(message->json, "do")), "this");
	assert_int_equal(message->blob_size, sizeof(large));
	assert_memory_equal(message->blob, large, sizeof(large));
	message_free(message);
}

static void a_blob_larger_than_the_socket_arrives_whole(void **state)
{
	struct message message;
	int status;

	(void)state;
	fill_large();
	if (!fork())
		_exit(channel_send(&far, json_pack("{ss}", "do", "this"), large, sizeof(large)) ||
		      channel_send(&far, json_object(), NULL, 0));

	assert_int_equal(channel_receive(&near, &message, CHANNEL_FOREVER), 0);
	assert_large(&message);
	assert_int_equal(channel_receive(&near, &message, CHANNEL_FOREVER), 0);
	assert_null(message.blob);
	message_free(&message);
	wait(&status);
	assert_int_equal(status, 0);
}

static void ends_that_do_not_block_keep_a_part_for_later(void **state)
{
	struct message message;
	int status, tries = 0;

	(void)state;
	fill_large();
	fcntl(near.fd, F_SETFL, O_NONBLOCK);
	fcntl(far.fd, F_SETFL, O_NONBLOCK);
	assert_int_equal(channel_send(&far, json_pack("{ss}", "do", "this"), large, sizeof(large)),
			 0);
	assert_true(channel_pollfd(&far).events & POLLOUT);
	for (; (status = channel_receive(&near, &message, 0)) == -ETIMEDOUT; tries++)
		assert_int_equal(channel_flush(&far), 0);
	assert_int_equal(status, 0);
	assert_true(tries > 0);
	assert_large(&message);
	assert_false(channel_pollfd(&far).events & POLLOUT);
}

static void ignore(int signal)
{
	(void)signal;
}

static void a_timeout_or_a_signal_loses_nothing(void **state)
{
	struct itimerval often = { { 0, 1000 }, { 0, 1000 } };
	struct message message;

	(void)state;
	assert_int_equal(channel_receive(&near, &message, 0), -ETIMEDOUT);
	signal(SIGALRM, ignore);
	setitimer(ITIMER_REAL, &often, NULL);
	assert_int_equal(channel_receive(&near, &message, 60000), -EINTR);
	setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
	assert_int_equal(channel_send(&far, json_object(), "x", 1), 0);
	assert_int_equal(channel_receive(&near, &message, 0), 0);
	assert_memory_equal(message.blob, "x", 1);
	message_free(&message);
}

static void a_peer_that_left_is_reported(void **state)
{
	struct message message;

	(void)state;
	assert_int_equal(write(far.fd, "RLB2", 4), 4);
	shutdown(far.fd, SHUT_RDWR);
	assert_int_equal(channel_receive(&near, &message, CHANNEL_FOREVER), -EPIPE);
	assert_int_equal(channel_send(&near, json_object(), NULL, 0), -EPIPE);
}

static void only_a_framed_object_is_a_message(void **state)
{
	struct message message;

	(void)state;
	assert_int_equal(channel_send(&far, json_array(), NULL, 0), 0);
	assert_int_equal(channel_receive(&near, &message, 0), -EBADMSG);
	assert_null(message.json);
	assert_int_equal(write(far.fd, "hello, world", 12), 12);
	assert_int_equal(channel_receive(&near, &message, 0), -EBADMSG);
}

#define CONNECTED(test) cmocka_unit_test_setup_teardown(test, connect_ends, close_ends)

int main(void)
{
	const struct CMUnitTest tests[] = {
		CONNECTED(a_blob_larger_than_the_socket_arrives_whole),
		CONNECTED(ends_that_do_not_block_keep_a_part_for_later),
		CONNECTED(a_timeout_or_a_signal_loses_nothing),
		CONNECTED(a_peer_that_left_is_reported),
		CONNECTED(only_a_framed_object_is_a_message),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

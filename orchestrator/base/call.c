// SPDX-License-Identifier: GPL-2.0-only
#include "base/call.h"

#include <errno.h>
#include <string.h>

int wire_call(const struct channel *channel, json_t *request, const void *blob, size_t blob_size,
	      struct message *reply, struct error *err)
{
	int status = channel_send(channel, request, blob, blob_size);
	struct message answer = { 0 };
	const char *refusal;

	json_decref(request);
	if (!status) {
		do
			status = channel_receive(channel, &answer, CHANNEL_FOREVER);
		while (status == -EINTR);
	}
	refusal = json_string_value(json_object_get(answer.json, "error"));
	if (status)
		error_system(err, "The lab's agent does not answer: %s.", strerror(-status));
	else if (refusal &&
		 json_integer_value(json_object_get(answer.json, "status")) == STATUS_BAD_INPUT)
		error_input(err, "%s", refusal);
	else if (refusal)
		error_system(err, "%s", refusal);
	if (refusal || !reply)
		message_free(&answer);
	if (reply)
		*reply = answer;
	if (status)
		return CALL_BROKEN;
	return refusal ? CALL_REFUSED : 0;
}

// SPDX-License-Identifier: GPL-2.0-only
/* exec: a user's program, and its output in memory and in the output folder. */
#include <ctype.h>
#include <fcntl.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/channel.h"
#include "base/error.h"
#include "base/file.h"
#include "base/strbuf.h"
#include "fabric/fabric.h"
#include "lab/job.h"
#include "lab/options.h"
#include "observe/history.h"
#include "observe/job_record.h"
#include "observe/publish.h"
#include "observe/track.h"

#define KEPT_BYTES (16U << 20)	  /* in memory, of the latest output */
#define LOGGED_BYTES (256U << 20) /* in the file, of the earliest */
#define PROGRAM_MEMORY (64ULL << 20)
#define PROGRAM_QUIET_NS (600ULL * 1000 * 1000 * 1000)
#define LONGEST_NAME 40

struct exec_job {
	char *stem; /* of its file's name */
	char *path; /* NULL if there is no output folder */
};

/* The first word of a command that sets no variable, without its folder. */
static char *program_name(const char *command)
{
	size_t length;
	char *word, *name;

	for (;; command += length) {
		command += strspn(command, " \t\n(");
		length = strcspn(command, " \t\n;|&<>)");
		if (!memchr(command, '=', length))
			break;
	}
	word = xstrndup(command, length);
	name = xstrndup(*path_base(word) ? path_base(word) : "sh", LONGEST_NAME);
	for (char *c = name; *c; c++)
		if (!isalnum((unsigned char)*c) && !strchr("._+-", *c))
			*c = '_';
	free(word);
	return name;
}

static json_t *variable_text(json_t *value)
{
	if (json_is_integer(value))
		return json_sprintf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
	if (json_is_real(value))
		return json_sprintf("%.15g", json_real_value(value));
	return json_is_string(value) ? json_incref(value) : NULL;
}

/* The channel to the agent carries JSON, which has no place for other bytes. */
static void set_path(json_t *object, const char *key, const char *path, const char *what,
		     struct options *options)
{
	if (json_object_set_new(object, key, json_string(path)))
		options_fail(options,
			     "exec cannot pass on %s, whose name is not UTF-8. Use another.", what);
}

static void read_environment(struct lab *lab, struct job *job, struct options *options)
{
	json_t *given = json_object_get(options->json, "env"), *env = json_object(), *value;
	const char *name, *path = getenv("PATH");

	json_object_set_new(job->request, "env", env);
	if (path)
		set_path(env, "PATH", path, "a folder in PATH", options);
	/* A guest's init has already set it. */
	if (lab->out_dir && lab->options.native)
		set_path(env, "ROCELAB_OUT", lab->out_dir, "the output folder", options);
	if (given && !json_is_object(given) && (!json_is_array(given) || json_array_size(given)))
		options_fail(options, "env must be a table, as in env = { NAME = \"value\" }.");
	json_object_foreach(given, name, value)
		if (!*name || isdigit((unsigned char)*name) || strchr(name, '=') ||
		    json_object_set_new(env, name, variable_text(value)))
			options_fail(options,
				     "env takes names with texts or numbers, as in "
				     "env = { NAME = \"value\" }. \"%s\" is not one.",
				     name);
}

static void read_folder(struct job *job, struct options *options)
{
	const char *given = NULL;
	char *path = option_text(options, "dir", &given) ? scenario_file(options->folder, given) :
							   xstrdup(".");
	char *absolute = realpath(path, NULL);
	struct stat status;

	if (absolute && !stat(absolute, &status) && S_ISDIR(status.st_mode))
		set_path(job->request, "dir", absolute, "the working folder", options);
	else if (given && *given == '/') /* an earlier program may make it, in the guest's /tmp */
		json_object_set_new(job->request, "dir", json_string(given));
	else if (given)
		options_fail(options, "dir = \"%s\" is not a folder, beside the scenario or here.",
			     given);
	free(absolute);
	free(path);
}

/* Returns the command, or its first word. */
static const char *read_command(struct job *job, struct options *options)
{
	const char *command = NULL;
	json_t *words = NULL;

	if (json_is_string(json_object_get(options->json, "cmd"))) {
		if (option_text(options, "cmd", &command))
			json_object_set(job->request, "cmd", json_object_get(options->json, "cmd"));
	} else if (option_list(options, "cmd", &words)) {
		command = json_string_value(json_array_get(words, 0));
		json_object_set_new(job->request, "argv", words);
	}
	return command;
}

static void prepare(struct lab *lab, struct job *job, struct options *options)
{
	const char *command, *stem = NULL;
	const struct node *node;
	struct exec_job *program;
	char *name;

	job->request = json_pack("{ss}", "do", "exec");
	option_require(options, "on", "\"h1\"");
	option_require(options, "cmd", "\"ib_write_bw h2\"");
	option_node(options, "on", &job->record->node);
	option_file_name(options, "name", &stem);
	command = read_command(job, options);
	read_environment(lab, job, options);
	read_folder(job, options);
	if (options->failed)
		return;

	node = &lab->fabric->nodes[job->record->node];
	name = stem ? xstrdup(stem) : program_name(command);
	job->own = program = xcalloc(1, sizeof(*program));
	program->stem = stem ? xstrdup(stem) : xasprintf("%s-%s", node->safe_name, name);
	job->record->subject = xasprintf("%s on %s", name, node->name);
	job->record->label = xasprintf("program %s", job->record->subject);
	job->memory_bytes = PROGRAM_MEMORY;
	job->quiet_ns = PROGRAM_QUIET_NS;
	set_field(job->request, "node", node->id);
	free(name);
}

/* The file is opened for each piece, since a lab may have more programs than descriptors. */
static int write_log(const char *path, int flags, const char *bytes, size_t length,
		     struct error *error)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666);
	ssize_t written = 0;

	for (; fd >= 0 && length && written >= 0; bytes += written, length -= (size_t)written)
		written = write(fd, bytes, length);
	if (fd >= 0 && !close(fd) && written >= 0)
		return 0;
	return error_errno(error, "cannot write a program's output to %s", path_base(path));
}

static int start(struct lab *lab, struct job *job, struct error *error)
{
	struct exec_job *program = job->own;

	program->path = lab_claim_file(lab, program->stem, ".log");
	if (program->path && write_log(program->path, O_TRUNC, "", 0, error))
		return -1;
	return job_send_request(lab, job, error);
}

static void keep_output(struct lab *lab, struct job_record *record, const char *bytes,
			size_t length)
{
	struct strbuf *output = &record->output;
	size_t from;

	if (output->length > KEPT_BYTES) {
		size_t dropped = output->length - KEPT_BYTES / 2;

		memmove(output->data, output->data + dropped, KEPT_BYTES / 2);
		output->length -= dropped;
		record->output_dropped += dropped;
	}
	from = output->length;
	strbuf_add(output, bytes, length);
	/* A NUL would hide what follows it from `has` and `lacks`. */
	for (size_t i = from; i < output->length; i++)
		if (!output->data[i])
			output->data[i] = ' ';
	track_set(&record->output_size, history_epoch(lab->history),
		  record->output_dropped + output->length);
}

static int take_output(struct lab *lab, struct job *job, const char *bytes, size_t length,
		       struct error *error)
{
	static const char cut[] = "\n[rocelab keeps no more of this output]\n";
	const struct exec_job *program = job->own;
	uint64_t before = track_now(&job->record->output_size);

	keep_output(lab, job->record, bytes, length);
	if (!program->path || before >= LOGGED_BYTES)
		return 0;
	if (write_log(program->path, O_APPEND, bytes, length, error))
		return -1;
	if (before + length < LOGGED_BYTES)
		return 0;
	return write_log(program->path, O_APPEND, cut, strlen(cut), error);
}

static int take_event(struct lab *lab, struct job *job, json_t *event, const struct message *reply,
		      struct error *error)
{
	struct job_record *record = job->record;
	size_t length;
	const char *bytes = event_bytes(event, reply, &length);

	if (!json_object_get(event, "exit_code"))
		return bytes && length ? take_output(lab, job, bytes, length, error) : 0;
	record->exit_code = (int)field_of(event, "exit_code");
	if (record->exit_code && !json_is_true(json_object_get(event, "stopped")))
		publish_event(lab->options.result, field_of(event, "at"), "error",
			      lab->fabric->nodes[record->node].name, "%s exited with %d",
			      record->subject, record->exit_code);
	return 0;
}

static void release(struct job *job)
{
	struct exec_job *program = job->own;

	free(program->stem);
	free(program->path);
	free(program);
}

const struct job_type exec_type = {
	.name = "exec",
	.kind = JOB_PROGRAM,
	.options = (const char *const[]){ "on", "cmd", "env", "dir", "name", NULL },
	.prepare = prepare,
	.start = start,
	.stop = job_send_stop,
	.event = take_event,
	.release = release,
};

// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/hash.h"
#include "base/size_cdf.h"
#include "base/text.h"
#include "base/text_file.h"
#include "fabric/check/check.h"
#include "fabric/import/import.h"
#include "fabric/overrides.h"
#include "fabric_support.h"

/* Copies a fixture to the scratch folder with one part replaced, which may have ' for ". */
static void write_variant(const char *name, const char *part, const char *replacement)
{
	static char *root;
	char *from = model_quoted(part), *to = model_quoted(replacement), *path, *text, *at,
	     *changed;
	struct error err;

	if (!root)
		root = realpath(getenv("ROOT") ? getenv("ROOT") : ".", NULL);
	path = xasprintf("%s/tests/fixtures/import/%s", root, name);
	text = text_read(path, &err);
	at = text ? strstr(text, from) : NULL;
	if (!at) {
		fail_msg("%s has no %s", path, from);
		abort();
	}
	changed = xasprintf("%.*s%s%s", (int)(at - text), text, to, at + strlen(from));
	model_write(name, changed);
	free(changed);
	free(text);
	free(path);
	free(from);
	free(to);
}

static struct roce_config config_of(const char *tables, const char *place)
{
	struct fabric *fabric = model_fabric(tables);
	struct roce_config config = model_config(fabric, place);

	fabric_free(fabric);
	return config;
}

static void assert_noted(const struct findings *notes, enum severity severity, const char *part)
{
	for (size_t i = 0; i < notes->count; i++)
		if (notes->items[i].severity == severity && strstr(notes->items[i].text, part))
			return;
	fail_msg("nothing %s has \"%s\"", severity_name(severity), part);
}

MODEL_TEST(sonic_fields_become_settings)
{
	struct roce_config leaf;

	write_variant("config_db.json", "", "");
	leaf = config_of("{'switch':'config_db.json'}", "leaf1>h1");
	assert_int_equal(leaf.port.lossless, 0x18);
	assert_true(leaf.dscp_to_prio[3] == 3 && leaf.dscp_to_prio[26] == 1 &&
		    leaf.dscp_to_prio[27] == 0);
	assert_true(leaf.prio[4].ecn_kmin == 150000 && leaf.prio[4].ecn_kmax == 900000);
	assert_float_equal((double)leaf.prio[4].ecn_pmax / ROCE_ONE, 0.07, 1e-6);
	assert_true(leaf.prio[3].ecn == ROCE_ECN_ON && leaf.prio[1].ecn == ROCE_ECN_OFF);
	assert_true(leaf.prio[3].weight == 20 && leaf.prio[6].weight == 0);
	assert_int_equal(leaf.node.buffer_bytes, 10000000);
	assert_true(leaf.prio[3].headroom_bytes == 30000 && leaf.prio[3].xon_bytes == 2500);
	assert_true(leaf.prio[3].alpha == ROCE_ONE / 4 && leaf.prio[1].alpha == 2 * ROCE_ONE);
	assert_true(leaf.port.watchdog == ROCE_WD_DROP && leaf.port.detect_ns == 400000000);
	assert_int_equal(config_of("{'switch':'config_db.json'}", "h1").dscp_to_prio[26], 1);
}

MODEL_TEST(a_port_takes_the_files_port_with_its_cable)
{
	write_variant("config_db.json", "", "");
	assert_int_equal(config_of("{'switch':'config_db.json','cable':'6m'}", "leaf1")
				 .prio[3]
				 .headroom_bytes,
			 90000);
	assert_int_equal(config_of("{'switch':'config_db.json','cable':'9km'}", "leaf1")
				 .prio[3]
				 .headroom_bytes,
			 90000);
	assert_int_equal(
		config_of("{'switch':'config_db.json','cable':'300m','rate':'25G'}", "leaf1")
			.prio[3]
			.headroom_bytes,
		30000);
	assert_int_equal(
		config_of("{'switch':'config_db.json@ethernet8'}", "leaf1").prio[3].headroom_bytes,
		90000);
	model_assert_refused("{'switch':'config_db.json@Ethernet9'}",
			     "no QoS settings for a port \"Ethernet9\"");
}

MODEL_TEST(every_sonic_field_is_accounted_for)
{
	struct overrides *strict = overrides_new();
	struct fabric *fabric;
	struct error err;

	write_variant("config_db.json", "'weight': '20'", "'weight': 20, 'pir': '5000'");
	fabric = model_fabric("{'switch':'config_db.json'}");
	assert_noted(&fabric->notes, FINDING_USED, "xoff as pfc.headroom");
	assert_noted(&fabric->notes, FINDING_USED, "poll_interval as watchdog.poll");
	assert_noted(&fabric->notes, FINDING_ASSUMED, "The others are Ethernet8");
	assert_noted(&fabric->notes, FINDING_NOT_MODELLED, "SCHEDULER|bulk: pir");
	assert_noted(&fabric->notes, FINDING_NOT_MODELLED, "red_min_threshold");
	assert_noted(&fabric->notes, FINDING_USED, "mtu as link.mtu");
	assert_noted(&fabric->notes, FINDING_ASSUMED, "no bearing on RoCE: VLAN");
	fabric_free(fabric);
	overrides_strict(strict);
	assert_null(model_try("{'switch':'config_db.json'}", strict, &err));
	model_assert_has(err.message, "--strict");
	fabric = model_try("{}", strict, &err);
	assert_int_equal(model_set(fabric, "leaf1", "'config_db.json'", &err), -1);
	model_assert_has(err.message, "--strict");
	assert_int_equal(fabric->notes.count, 0);
	fabric_free(fabric);
	overrides_free(strict);
}

MODEL_TEST(flat_files_and_redis_dumps_read_like_nested_ones)
{
	static const char *const forms[] = {
		"{'PORT_QOS_MAP':{'Ethernet0':{'pfc_enable':'2,5'}}}",
		"{'port_qos_map|Ethernet0':{'PFC_Enable':[2,5]}}",
		"{'PORT_QOS_MAP|Ethernet0':{'type':'hash','value':{'pfc_enable':' 2, 5 '}}}",
	};

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		char *text = model_quoted(forms[i]);

		model_write("form.json", text);
		assert_int_equal(config_of("{'switch':'form.json'}", "leaf1").port.lossless, 0x24);
		free(text);
	}
}

MODEL_TEST(sonic_mistakes_reach_the_checks)
{
	static const char *const cases[][3] = {
		{ "'Ethernet0,Ethernet4|3-4'", "'Ethernet0,Ethernet4|3'", "no-headroom" },
		{ "'xoff': '30000', ", "", "no-headroom" },
		{ "'xoff': '30000'", "'xoff': '9000'", "short-headroom" },
		{ "'1': '0', '3': '3'", "'1': '0', '3': '0'", "roce-lossy" },
		{ "'pfc_enable': '3,4'", "'pfc_enable': ''", "roce-lossy" },
		{ "'dynamic_th': '-2'", "'static_th': '100000'", "marking-after-pausing" },
		{ "'ecn_all'", "'ecn_none'", "no-marking" },
		{ "'BUFFER_PG'", "'OTHER'", "headroom-unknown" },
		{ "{ '3': '3', '4': '4' } }", "{ '3': '4', '4': '3' } }", "pause-map" },
		{ "", "", NULL },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct fabric *fabric;

		write_variant("config_db.json", cases[i][0], cases[i][1]);
		fabric = model_fabric("{'switch':'config_db.json','nic':{'roce.dscp':3}}");
		fabric_check(fabric, &fabric->notes);
		if (cases[i][2] ? !model_finding(&fabric->notes, cases[i][2]) :
				  findings_count(&fabric->notes, FINDING_WRONG) +
					  findings_count(&fabric->notes, FINDING_RISK))
			fail_msg("case %zu", i);
		fabric_free(fabric);
	}
}

MODEL_TEST(broken_files_are_refused_with_the_cause)
{
	static const char *const cases[][4] = {
		{ "config_db.json", "'wred_profile': 'MARK'", "'wred_profile': 'GONE'",
		  "WRED_PROFILE|GONE, which this file lacks" },
		{ "config_db.json", "'150000'", "'150KB'",
		  "WRED_PROFILE|MARK green_min_threshold: \"150KB\"" },
		{ "config_db.json", "'150000'", "'950000'", "green_min_threshold) is above" },
		{ "config_db.json", "'ecn_all'", "'ecn_on'", "not one of SONiC's values" },
		{ "config_db.json", "Ethernet8|6", "Ethernet8|six", "Ethernet0|3-4" },
		{ "config_db.json", "'VLAN'", "// old\n'VLAN'", "JSON has no comments" },
		{ "config_db.json", "'10' } }\n}", "'10' } }\n} done", "trailing text" },
		{ "config_db.json", "'10' } }\n}", "'10'", "cut short" },
		{ "config_db.json", "'VLAN'", "{% if x %}'VLAN'", "Jinja" },
		{ "lookup.ini", "41000  0 ", "41000  9 ",
		  "lookup.ini:4: the speed must be above 0, and the threshold from -8 to 7" },
		{ "lookup.ini", "81000  0          2000", "", "lookup.ini:5: a row here is" },
		{ "mlxconfig.txt", "900", "soon", "mlxconfig.txt:14: RPG_TIME_RESET_P1" },
		{ "mlxconfig.txt", "1008", "", "has no value" },
		{ "topology.txt", "7 3 7", "7 3 8", "link 8 of 8 is missing" },
		{ "topology.txt", "7 3 7", "7 2 7",
		  "topology.txt:2: the first line counts 2 switches" },
		{ "topology.txt", "4 6 25", "7 6 25",
		  "topology.txt:6: a node must be a number from 0 to 6" },
		{ "topology.txt", "0.001ms", "0.001", "topology.txt:3: \"0.001\" needs a unit" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char *table = xasprintf("{'%s':'%s'}",
					text_starts(cases[i][0], "top") ? "topology" : "switch",
					cases[i][0]);

		write_variant(cases[i][0], cases[i][1], cases[i][2]);
		model_assert_refused(table, cases[i][3]);
		free(table);
	}
	model_write("other.json", "\n");
	model_assert_refused("{'switch':'other.json'}", "this file is empty");
	model_write("other.json", "{\"name\": \"x\"}");
	model_assert_refused("{'switch':'other.json'}", "none of SONiC's");
}

MODEL_TEST(a_lookup_file_fills_the_gap_in_either_order)
{
	write_variant("config_db.json", "'BUFFER_PG'", "'OTHER'");
	write_variant("lookup.ini", "", "");
	assert_int_equal(config_of("{'switch':['config_db.json','lookup.ini']}", "leaf1")
				 .prio[3]
				 .headroom_bytes,
			 31000);
	assert_int_equal(config_of("{'switch':['lookup.ini','config_db.json']}", "leaf1")
				 .prio[3]
				 .headroom_bytes,
			 31000);
	assert_int_equal(
		config_of("{'switch':'lookup.ini','cable':'40m'}", "leaf1").prio[3].headroom_bytes,
		41000);
	assert_int_equal(
		config_of("{'switch':'lookup.ini','cable':'41m'}", "leaf1").prio[3].headroom_bytes,
		81000);
	assert_int_equal(config_of("{'switch':'lookup.ini','rate':'25G'}", "leaf1").prio[3].alpha,
			 ROCE_ONE / 2);
	assert_int_equal(
		config_of("{'switch':'lookup.ini','rate':'40G'}", "leaf1").prio[3].headroom_bytes,
		config_of("{'rate':'40G'}", "leaf1").prio[3].headroom_bytes);
}

MODEL_TEST(mlxconfig_gives_the_first_ports_current_values)
{
	struct fabric *fabric;
	struct roce_config nic;

	write_variant("mlxconfig.txt", "         RPG_AI_RATE_P1                      50",
		      "*  RPG_AI_RATE_P1  5  60  70");
	fabric = model_fabric("{'nic':'mlxconfig.txt'}");
	nic = model_config(fabric, "h1");
	assert_true(nic.node.ai_bps == 60000000 && nic.node.timer_ns == 900000 && nic.node.clamp);
	assert_true(nic.node.g == ROCE_ONE / 64 && nic.node.cnp_gap_ns == 2000);
	assert_int_equal(nic.node.hai_bps, 50000000);
	assert_true(nic.dscp_to_prio[48] == 7 && nic.prio[7].weight == 0);
	assert_noted(&fabric->notes, FINDING_NOT_MODELLED, "SRIOV_EN");
	assert_noted(&fabric->notes, FINDING_ASSUMED, "_P2");
	fabric_free(fabric);
}

MODEL_TEST(flows_use_the_topologys_numbers)
{
	struct findings notes = { 0 };
	struct fabric *fabric;
	struct flow_list list = { 0 };
	struct error err;
	char *summary;

	write_variant("topology.txt", "2us 0\n", "2us 0.01\n");
	write_variant("flows.txt", "2.001\n", "2.001\n1 2 3 100 5 9\nsrc dst and so on\n");
	fabric = model_fabric("{'topology':'topology.txt'}");
	summary = fabric_summary(fabric);
	assert_string_equal(summary, "4 hosts, 2 leaves, 1 spine, 25Gbps..100Gbps");
	assert_int_equal(model_config(fabric, "h1").port.delay_ns, 1000);
	assert_int_equal(model_config(fabric, "leaf2>spine1.2").port.delay_ns, 2000);
	assert_noted(&fabric->notes, FINDING_NOT_MODELLED, "error rate");
	assert_int_equal(import_read("flows.txt", CONTENT_FLOWS,
				     (struct import){ .notes = &notes,
						      .err = &err,
						      .fabric = fabric,
						      .flows = &list }),
			 0);
	assert_int_equal(list.count, 3);
	assert_true(list.rows[1].from == 1 && list.rows[1].to == 2 && list.rows[1].dscp == 26);
	assert_true(list.rows[1].bytes == 50000 && list.rows[1].start_ns == 500000);
	assert_int_equal(list.rows[2].dscp / 8, 1);
	assert_noted(&notes, FINDING_ASSUMED, "1 row from here on");
	free(list.rows);
	model_write("flows.txt", "1\n1 2 3 10000 2.0 9.5\n");
	assert_int_equal(import_read("flows.txt", CONTENT_FLOWS,
				     (struct import){ .notes = &notes,
						      .err = &err,
						      .fabric = fabric,
						      .flows = &list }),
			 0);
	assert_true(list.rows[0].bytes == 10000ULL * 4096 && list.rows[0].limit_ns == 7500000000);
	free(list.rows);
	model_write("flows.txt", "1\n1 5 3 100 1000 0\n");
	assert_int_equal(import_read("flows.txt", CONTENT_FLOWS,
				     (struct import){ .notes = &notes,
						      .err = &err,
						      .fabric = fabric,
						      .flows = &list }),
			 -1);
	model_assert_has(err.message, "node 5 is not a host");
	free(summary);
	findings_free(&notes);
	fabric_free(fabric);
}

MODEL_TEST(sizes_follow_their_distribution)
{
	const double mean = 500 * 0.5 + 5000 * 0.25 + 54500 * 0.25;
	struct rng rng = rng_named(1, "sizes");
	struct findings notes = { 0 };
	struct size_cdf cdf = { 0 };
	struct error err;
	double sum = 0;

	write_variant("sizes.txt", "0 0", "bytes,percent\n0,0");
	assert_int_equal(
		import_read("sizes.txt", CONTENT_SIZES,
			    (struct import){ .notes = &notes, .err = &err, .sizes = &cdf }),
		0);
	assert_true(size_cdf_mean(&cdf) == mean);
	assert_int_equal(size_cdf_at(&cdf, 0), 1);
	assert_int_equal(size_cdf_at(&cdf, 0.625), 5000);
	for (int i = 0; i < 200000; i++)
		sum += (double)size_cdf_at(&cdf, rng_unit(&rng));
	assert_float_equal(sum / 200000, mean, 0.02 * mean);
	size_cdf_free(&cdf);
	write_variant("sizes.txt", "100000 100", "");
	assert_int_equal(
		import_read("sizes.txt", CONTENT_SIZES,
			    (struct import){ .notes = &notes, .err = &err, .sizes = &cdf }),
		-1);
	model_assert_has(err.message, "end at 75");
	write_variant("sizes.txt", "9000 75", "9000 25");
	assert_int_equal(
		import_read("sizes.txt", CONTENT_SIZES,
			    (struct import){ .notes = &notes, .err = &err, .sizes = &cdf }),
		-1);
	assert_int_equal(err.line, 3);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sonic_fields_become_settings),
		cmocka_unit_test(a_port_takes_the_files_port_with_its_cable),
		cmocka_unit_test(every_sonic_field_is_accounted_for),
		cmocka_unit_test(flat_files_and_redis_dumps_read_like_nested_ones),
		cmocka_unit_test(sonic_mistakes_reach_the_checks),
		cmocka_unit_test(broken_files_are_refused_with_the_cause),
		cmocka_unit_test(a_lookup_file_fills_the_gap_in_either_order),
		cmocka_unit_test(mlxconfig_gives_the_first_ports_current_values),
		cmocka_unit_test(flows_use_the_topologys_numbers),
		cmocka_unit_test(sizes_follow_their_distribution),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

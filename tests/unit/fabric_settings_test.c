// SPDX-License-Identifier: GPL-2.0-only
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "fabric/check/check.h"
#include "fabric/settings/setting_table.h"
#include "fabric/settings/settings.h"
#include "fabric_support.h"

/* A 4096-byte payload's device MTU, its Ethernet header and the wire's overhead. */
#define FRAME (4096 + 80 + 14 + 24)

static struct roce_config config_of(const char *tables, const char *place)
{
	struct fabric *fabric = model_fabric(tables);
	struct roce_config config = model_config(fabric, place);

	fabric_free(fabric);
	return config;
}

MODEL_TEST(defaults_are_as_documented)
{
	struct roce_config leaf = config_of("{}", "leaf1>h1"), nic = config_of("{}", "h1");

	assert_int_equal(leaf.node.latency_ns, 500);
	assert_int_equal(leaf.node.buffer_bytes, 32 << 20);
	assert_int_equal(leaf.port.lossless, 1 << 3);
	assert_int_equal(leaf.prio[3].alpha, ROCE_ONE / 8);
	assert_int_equal(leaf.prio[3].threshold_bytes, 0);
	assert_int_equal(leaf.prio[3].ecn_kmax, 1600000);
	assert_int_equal(leaf.dscp_to_prio[26], 3);
	assert_int_equal(leaf.prio[leaf.dscp_to_prio[48]].weight, 0);
	assert_int_equal(leaf.prio[3].weight, 1);
	assert_int_equal(leaf.node.hash_fields, 63 - ROCE_HASH_DST_QP);
	assert_int_equal(nic.identity.role, ROCE_ROLE_NIC);
	assert_int_equal(nic.identity.peer, leaf.identity.port);
	assert_int_equal(nic.node.latency_ns, 0);
	assert_int_equal(nic.node.window_bytes, 0);
	assert_int_equal(nic.prio[3].threshold_bytes, 128000);
	assert_int_equal(nic.prio[3].ecn, ROCE_ECN_OFF);
}

MODEL_TEST(every_default_can_be_written_and_read_back)
{
	for (enum setting_id id = 0; id < SETTING_COUNT; id++) {
		struct error err;
		double value, again;

		assert_int_equal(setting_parse(id,
					       setting_format(id, setting_default(id, false)).text,
					       &value, &err),
				 0);
		assert_int_equal(setting_parse(id, setting_format(id, value).text, &again, &err),
				 0);
		assert_true(again == value);
	}
}

MODEL_TEST(auto_headroom_is_the_formula_at_the_worst_rounding)
{
	assert_int_equal(config_of("{}", "leaf1>h1").prio[3].headroom_bytes,
			 1050 * 100 / 8 + 2 * FRAME + 84);
	assert_int_equal(config_of("{'rate':'400G','cable':'80km','switch':{'pfc.response':'2us'}}",
				   "leaf1>h1")
				 .prio[3]
				 .headroom_bytes,
			 802000 * 400 / 8 + 2 * FRAME + 84);
	for (int cell = 2; cell <= 400; cell += 7) {
		char *table = xasprintf("{'switch':{'buffer.cell':'%dB'}}", cell);
		double worst = 0;

		for (int wire = 84; wire <= FRAME; wire++)
			worst = fmax(worst, ceil((double)wire / cell) * cell / wire);
		assert_float_equal(config_of(table, "leaf1>h1").prio[3].headroom_bytes,
				   worst * (13125 + 2 * FRAME + 84), 1.01);
		free(table);
	}
}

MODEL_TEST(the_selective_window_is_twice_the_longest_paths_product)
{
	double trip_ns = 2 * (2 * 25 + 2 * 1000) + 4 * (FRAME + 86) * 0.08 + 2 * 3 * 500;
	struct roce_config nic =
		config_of("{'cable':{'uplink':'1us'},'nic':{'roce.recovery':'selective'}}", "h1");

	assert_float_equal(nic.node.window_bytes, 2 * 12.5 * trip_ns, 25);
	assert_true(nic.node.loss_timeout_ns > 4 * trip_ns);
}

MODEL_TEST(tables_take_priorities_maps_and_lists)
{
	struct roce_config leaf = config_of(
		"{'switch':{'pfc':{'priorities':[3,4],'headroom':{'4':'1KB'}},'ets':{'3':70,'weight':{'4':30,'7':'strict'}},"
		"'dscp':{'10':4,'default':1},'dscp.24..27':3,'buffer':{'alpha':2},'routing':{'hash':['dst_qp','SRC_IP']}},"
		"'spine':{'ecn':{'mode':false}}}",
		"leaf1>h1");

	assert_int_equal(leaf.port.lossless, 0x18);
	assert_int_equal(leaf.prio[4].headroom_bytes, 1000);
	assert_int_not_equal(leaf.prio[3].headroom_bytes, 1000);
	assert_true(leaf.prio[3].weight == 70 && leaf.prio[4].weight == 30 && !leaf.prio[7].weight);
	assert_true(leaf.dscp_to_prio[10] == 4 && leaf.dscp_to_prio[27] == 3 &&
		    leaf.dscp_to_prio[28] == 1);
	assert_int_equal(leaf.prio[0].alpha, 2 * ROCE_ONE);
	assert_int_equal(leaf.node.hash_fields, ROCE_HASH_DST_QP | ROCE_HASH_SRC_IP);
	assert_int_equal(leaf.prio[3].ecn, ROCE_ECN_ON);
}

MODEL_TEST(presets_come_before_settings_and_mlx5_names_keep_their_units)
{
	struct roce_config nic =
		config_of("{'nic':{'1':'dcqcn-paper','dcqcn':{'cnp_gap':'4us'}}}", "h1");
	struct roce_config usual = config_of("{}", "h1");

	assert_true(nic.node.style == ROCE_DCQCN_PAPER && nic.node.timer_ns == 55000 &&
		    nic.node.cnp_gap_ns == 4000);
	nic = config_of(
		"{'nic':{'1':'MLX5','rpg_ai_rate':7,'dcqcn':{'rpg_time_reset':'1ms','rpg_byte_reset':0}}}",
		"h1");
	assert_true(nic.node.ai_bps == 7000000 && nic.node.timer_ns == 1000000 &&
		    !nic.node.byte_counter);
	assert_int_equal(nic.node.g, ROCE_ONE / 1024 * 5);
	assert_int_equal(nic.node.cut_depth, ROCE_ONE / 2);
	assert_int_equal(nic.node.min_keep, ROCE_ONE / 2);
	nic = config_of("{'nic':['dcqcn-paper','hpcc']}", "h1");
	assert_memory_equal(&nic, &usual, sizeof(nic));
	assert_int_equal(config_of("{'switch':'dcqcn-paper'}", "leaf1").prio[3].ecn_kmin, 5000);
	assert_int_equal(config_of("{'nic':'dcqcn-paper'}", "leaf1").prio[3].ecn_kmin, 400000);
}

MODEL_TEST(a_nic_follows_its_own_leaf_until_it_is_told)
{
	struct fabric *fabric = model_fabric("{'switch':{'buffer.size':'9MB'}}");
	struct error err;

	assert_int_equal(model_set(fabric, "h2", "{'flow_control':'none'}", &err), 0);
	assert_int_equal(model_set(fabric, "leaf1",
				   "{'flow_control':'credit','pfc.priorities':5,'dscp.26':5}",
				   &err),
			 0);
	assert_int_equal(model_config(fabric, "h1").port.flow_control, ROCE_FC_CREDIT);
	assert_int_equal(model_config(fabric, "h1").port.lossless, 1 << 5);
	assert_int_equal(fabric_roce_priority(fabric, model_port(fabric, "h1")), 5);
	assert_int_equal(model_config(fabric, "h2").port.flow_control, ROCE_FC_NONE);
	assert_int_equal(model_config(fabric, "h5").port.flow_control, ROCE_FC_PFC);
	assert_int_equal(model_config(fabric, "h1").node.buffer_bytes, 2 << 20);
	fabric_free(fabric);
}

MODEL_TEST(a_port_means_roces_priority_and_a_node_all)
{
	struct fabric *fabric = model_fabric("{}");
	struct error err;

	assert_int_equal(model_set(fabric, "*", "{'ecn.kmin':'1KB','roce.dscp':34}", &err), 0);
	assert_int_equal(model_set(fabric, "leaf1>h1", "{'ecn.kmin':'2KB'}", &err), 0);
	assert_int_equal(model_set(fabric, "leaf1>h1#0", "{'ecn.kmin':'3KB'}", &err), 0);
	assert_int_equal(model_config(fabric, "leaf1>h1").prio[4].ecn_kmin, 2000);
	assert_int_equal(model_config(fabric, "leaf1>h1").prio[3].ecn_kmin, 1000);
	assert_int_equal(model_config(fabric, "leaf1>h1").prio[0].ecn_kmin, 3000);
	assert_int_equal(model_config(fabric, "leaf1>h2").prio[4].ecn_kmin, 1000);
	fabric_free(fabric);
}

MODEL_TEST(a_refused_change_alters_nothing)
{
	static const char *const cases[][3] = {
		{ "*", "{'buffer.size':'1MB','ecn.kmin':'2MB'}",
		  "ecn.kmin (2MB) is above ecn.kmax (1.6MB, the default)." },
		{ "*", "{'buffer.size':'1MB','pfc':{'xoff':'1KB'}}", "pfc.headroom" },
		{ "leaf1", "{'buffer.size':'1MB','cc':'none'}", "a setting of NICs" },
		{ "leaf1>h1", "{'ecn.kmin':'1KB','latency':'1us'}", "whole switch" },
		{ "leaf1>h1#3", "{'ecn.kmin':'1KB','flow_control':'none'}", "Leave out #3" },
		{ "leaf1", "{'ecn.kmin':'1KB','rate':'1G'}", "option of the whole fabric" },
	};
	struct fabric *fabric = model_fabric("{}");
	struct roce_config before = model_config(fabric, "leaf1>h1");
	json_t *listed = fabric_settings_json(fabric);

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct roce_config after;
		struct error err;
		json_t *now;

		assert_int_equal(model_set(fabric, cases[i][0], cases[i][1], &err), -1);
		model_assert_has(err.message, cases[i][2]);
		assert_int_equal(err.line, 9);
		after = model_config(fabric, "leaf1>h1");
		assert_memory_equal(&before, &after, sizeof(after));
		now = fabric_settings_json(fabric);
		assert_true(json_equal(listed, now));
		json_decref(now);
	}
	json_decref(listed);
	fabric_free(fabric);
}

MODEL_TEST(bad_settings_name_a_way_out)
{
	static const char *const cases[][2] = {
		{ "{'switch':{'ecn':{'kmn':'1KB'}}}", "Did you mean \"ecn.kmin\"?" },
		{ "{'switch':{'ecn':'off'}}", "There are ecn.mode" },
		{ "{'switch':{'ecn.pmax':0.2}}", "0.2% or 20%" },
		{ "{'switch':{'ecn.pmax':'120%'}}", "outside 0%..100%" },
		{ "{'switch':{'pfc.headroom':'lots'}}", "It may also be auto" },
		{ "{'switch':{'pfc.priorities':[3,8]}}", "not a priority" },
		{ "{'switch':{'flow_control':'credits'}}", "Did you mean \"credit\"?" },
		{ "{'switch':{'ecn.kmin':{'8':'1KB'}}}", "priorities 0..7" },
		{ "{'switch':{'flow_control':'credit','credit.buffer':'1KB'}}", "one frame" },
		{ "{'switch':'mlx5'}", "test.lua:2: the preset mlx5 is for NICs" },
		{ "{'nic':'mlx6'}", "Did you mean \"mlx5\"?" },
		{ "{'nic':{'dscp':3}}", "roce.dscp" },
		{ "{'nic':{'rpg_gd':3}}", "rpg_gd sets dcqcn.cut_depth" },
		{ "{'spines':0,'spine':{'latency':'fast'}}", "not a time" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		model_assert_refused(cases[i][0], cases[i][1]);
}

static void assert_finds(const char *tables, const char *code)
{
	struct fabric *fabric = model_fabric(tables);
	struct findings found = { 0 };

	fabric_check(fabric, &found);
	if (code ? !model_finding(&found, code) : found.count)
		fail_msg("%s: %s", tables, found.count ? found.items[0].text : "nothing was found");
	findings_free(&found);
	fabric_free(fabric);
}

MODEL_TEST(each_check_fires_just_past_its_edge)
{
	static const char *const cases[][3] = {
		{ "roce-lossy", "{'nic':{'roce.dscp':32}}", "{'nic':{'roce.dscp':31}}" },
		{ "roce-lossy", "{'spine':{'pfc.priorities':4}}",
		  "{'switch':{'flow_control':'none','dscp.26':0}}" },
		{ "ends-disagree", "{'nic':{'flow_control':'none'}}",
		  "{'switch':{'flow_control':'credit'}}" },
		{ "ends-disagree", "{'switch':{'pfc.priorities':'3,4'},'nic':{'dscp.26':4}}",
		  "{'nic':{'dscp.26':3}}" },
		{ "no-headroom", "{'switch':{'pfc.priorities':'3-4','pfc.headroom.4':0}}",
		  "{'switch':{'pfc.headroom.4':0}}" },
		{ "short-headroom", "{'switch':{'pfc.headroom':'21636B'}}",
		  "{'switch':{'pfc.headroom':'21637B'}}" },
		{ "threshold-above-buffer", "{'switch':{'pfc.threshold':'33MiB'}}",
		  "{'switch':{'pfc.threshold':'1MiB'}}" },
		{ "thresholds-above-buffer",
		  "{'switch':{'pfc.threshold':'2MB','buffer.size':'11MB'}}",
		  "{'switch':{'pfc.threshold':'2MB','buffer.size':'12MB'}}" },
		{ "marking-above-buffer", "{'switch':{'ecn.kmax':'33MiB'}}",
		  "{'switch':{'ecn.kmax':'32MiB'}}" },
		{ "marking-after-pausing", "{'switch':{'pfc.threshold':'400KB'}}",
		  "{'switch':{'pfc.threshold':'401KB'}}" },
		{ "marking-after-pausing", "{'switch':{'buffer.size':'3.5MB'}}",
		  "{'switch':{'buffer.size':'3.7MB'}}" },
		{ "no-marking", "{'switch':{'ecn.mode':'off'}}",
		  "{'switch':{'ecn.mode':'off'},'nic':{'cc':'none'}}" },
		{ "late-resume", "{'switch':{'pfc.threshold':'16KB','ecn.mode':'dynamic'}}",
		  "{'switch':{'pfc.threshold':'17KB','ecn.mode':'dynamic'}}" },
		{ "high-floor", "{'rate':'1G'}", "{'rate':'2G'}" },
		{ "reordering", "{'switch':{'routing.mode':'spray'}}",
		  "{'switch':{'routing.mode':'spray'},'nic':{'roce.recovery':'selective'}}" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_finds(cases[i][1], cases[i][0]);
		assert_finds(cases[i][2], NULL);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(defaults_are_as_documented),
		cmocka_unit_test(every_default_can_be_written_and_read_back),
		cmocka_unit_test(auto_headroom_is_the_formula_at_the_worst_rounding),
		cmocka_unit_test(the_selective_window_is_twice_the_longest_paths_product),
		cmocka_unit_test(tables_take_priorities_maps_and_lists),
		cmocka_unit_test(presets_come_before_settings_and_mlx5_names_keep_their_units),
		cmocka_unit_test(a_nic_follows_its_own_leaf_until_it_is_told),
		cmocka_unit_test(a_port_means_roces_priority_and_a_node_all),
		cmocka_unit_test(a_refused_change_alters_nothing),
		cmocka_unit_test(bad_settings_name_a_way_out),
		cmocka_unit_test(each_check_fires_just_past_its_edge),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

# The linters. ONLY limits them to some files or folders: make lint ONLY="orchestrator/fabric tests/unit"
.PHONY: lint format lint-format lint-tidy lint-lua lint-shell lint-js lint-layout lint-circles

LINT_ROOTS := $(wildcard $(or $(ONLY),orchestrator qdisc images lua-scenarios tests ci docs .ci))
lint_files = $(shell find $(LINT_ROOTS) -type f \( $(1) \))

LINT_C = $(call lint_files,-name '*.[ch]')
LINT_LUA = $(call lint_files,-name '*.lua' ! -path 'tests/fixtures/*')
LINT_SHELL = $(call lint_files,-name '*.sh' -o -name '*.bash' -o -name run -o -name run-one -o -name 'build-*')
LINT_JS = $(call lint_files,-name '*.js')
# Kernel code is left to sparse.
LINT_TIDY := $(filter orchestrator/%.c qdisc/logic/%.c qdisc/tc/%.c tests/unit/%.c tests/bench/%.c,$(LINT_C))

lint: lint-format lint-layout lint-lua lint-shell lint-js lint-tidy $(if $(ONLY),,lint-circles) ## run the linters

format: ## lay the C out as lint wants it
	@clang-format -i $(LINT_C)

lint-format:
	@$(if $(LINT_C),clang-format --dry-run --Werror $(LINT_C))

lint-layout:
	@ci/check-layout.sh $(LINT_C) $(LINT_SHELL)

lint-lua:
	@$(if $(LINT_LUA),luacheck --quiet --no-color $(LINT_LUA))

lint-shell:
	@$(if $(LINT_SHELL),shellcheck $(LINT_SHELL))

# Debian's eslint has its modules in a folder that only Debian's own node looks in.
lint-js:
	@$(if $(LINT_JS),NODE_PATH=/usr/share/nodejs eslint --format unix $(LINT_JS))

lint-circles: $(OBJECTS) lint-sparse
	@ci/check-circles.sh $(OBJECTS)
	@ci/check-circles.sh $(patsubst qdisc/%.c,$(BUILD)/obj/guest/%.o,$(filter-out qdisc/tc/%,$(filter qdisc/%.c,$(LINT_C))))

lint-tidy: $(LINT_TIDY:%.c=$(BUILD)/tidy/%.ok)

# The object stands for the source and every header that it includes.
$(BUILD)/tidy/%.ok: $(BUILD)/obj/%.o .clang-tidy
	@mkdir -p $(@D)
	@clang-tidy --quiet $*.c -- $(ALL_CFLAGS) -w -fno-caret-diagnostics
	@touch $@

.SECONDARY: $(LINT_TIDY:%.c=$(BUILD)/obj/%.o)

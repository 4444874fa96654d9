# A thin front for CMake. Each target first installs the Debian packages that it lacks.

BUILD ?= build
CMAKE_FLAGS ?=
BENCH_FLAGS ?=
PREFIX ?= /usr/local
DESTDIR ?=
DIST ?= $(BUILD)/dist
FUZZ_SECONDS ?= 60
FUZZ_TARGETS ?=

BUILD_PACKAGES = g++ cmake ninja-build pkg-config libcurl4-openssl-dev libsimdjson-dev \
  libfast-float-dev libyaml-dev libprotozero-dev libsnappy-dev libzstd-dev zlib1g-dev \
  libcli11-dev libfmt-dev libdtl-dev libxlsxwriter-dev libutf8proc-dev libssl-dev ca-certificates
TEST_PACKAGES = libgtest-dev libgmock-dev librapidcheck-dev libcpp-httplib-dev \
  libbrotli-dev openssl time git libreoffice-calc $(BROWSER_PACKAGES)
# Ubuntu has these only as snaps, so the tests of the page are skipped there.
BROWSER_PACKAGES = $(if $(shell grep -sx ID=debian /etc/os-release),chromium chromium-driver)
PACKAGING_PACKAGES = dpkg-dev patchelf
SHELL_PACKAGES = zsh fish man-db bsdutils

CORES = $(shell getconf _NPROCESSORS_ONLN)
SPEEDUPS = $(if $(shell command -v ccache),-DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
CONFIGURE = cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING $(SPEEDUPS) $(CMAKE_FLAGS)
COMPILE = cmake --build $(BUILD) -j $(CORES)
# Under sudo, building again would leave root's files in the user's build folder.
BUILT_BY_ANOTHER = $(shell test -e $(BUILD)/snug && ! test -O $(BUILD) && echo yes)

.PHONY: all demo install uninstall package test bench fuzz lint format clean test-packages
.NOTPARALLEL:

all:
	@scripts/install-packages $(BUILD_PACKAGES)
	@$(CONFIGURE)
	@$(COMPILE) --target snug

demo: all
	$(BUILD)/snug demo
	@$(BUILD)/snug demo report --out $(BUILD)/demo.html
	@printf '\nThe same as a page, for a browser: %s\n' "$(abspath $(BUILD))/demo.html"

install: $(if $(BUILT_BY_ANOTHER),,all)
	scripts/install $(BUILD)/snug "$(DESTDIR)$(PREFIX)"

uninstall:
	scripts/install --remove "$(DESTDIR)$(PREFIX)"

# The scripts read MAINTAINER and DOWNLOAD_URL.
package: all
	@scripts/install-packages $(PACKAGING_PACKAGES)
	@scripts/package-deb $(BUILD)/snug "$(DIST)"
	@scripts/package-krew $(BUILD)/snug "$(DIST)"

test: test-packages
	@scripts/install-servers
	@$(CONFIGURE) -DSNUG_TESTS=ON
	@$(COMPILE)
	ctest --test-dir $(BUILD) -j $(CORES) --verbose --no-tests=error
	@scripts/count-tests $(BUILD)/Testing/Temporary/LastTest.log

bench: test-packages
	@scripts/install-servers
	@$(CONFIGURE) -DSNUG_TESTS=ON
	@$(COMPILE) --target snug_bench
	$(BUILD)/snug_bench $(BENCH_FLAGS)

fuzz: BUILD = build-fuzz
fuzz:
	@scripts/install-packages $(BUILD_PACKAGES) time
	@scripts/install-packages clang-22 libclang-rt-22-dev 2>/dev/null || \
	  scripts/install-packages clang libclang-rt-dev
	@CXX=$$(command -v clang++-22 || echo clang++) $(CONFIGURE) -DSNUG_FUZZ=ON -DSNUG_SANITIZE=ON
	@$(COMPILE) --target snug_fuzz
	scripts/fuzz $(FUZZ_SECONDS) $(FUZZ_TARGETS)

lint: test-packages
	@scripts/lint

format:
	@scripts/lint --format

clean:
	rm -rf build build-*

test-packages:
	@scripts/install-packages $(BUILD_PACKAGES) $(TEST_PACKAGES) $(PACKAGING_PACKAGES) \
	  $(SHELL_PACKAGES)

# A thin front for CMake. Each target first installs the Debian packages that it lacks.

BUILD ?= build
CMAKE_FLAGS ?=
BENCH_FLAGS ?=
PREFIX ?= /usr/local
DESTDIR ?=
DIST ?= $(BUILD)/dist
ARCH ?= $(OWN_ARCH)
FUZZ_SECONDS ?= 60
FUZZ_TARGETS ?=

BUILD_PACKAGES = g++ cmake ninja-build pkg-config $(LIBRARY_PACKAGES)
LIBRARY_PACKAGES = libcurl4-openssl-dev libsimdjson-dev \
  libfast-float-dev libyaml-dev libprotozero-dev libsnappy-dev libzstd-dev zlib1g-dev libssl-dev \
  libcli11-dev libfmt-dev libdtl-dev libxlsxwriter-dev libutf8proc-dev libisal-dev libsqlite3-dev \
  libmicrohttpd-dev libgnutls28-dev ca-certificates
# macOS itself has curl, zlib and iconv.
HOMEBREW_PACKAGES = cmake ninja pkgconf ccache simdjson fast_float libyaml protozero snappy zstd \
  openssl@3 cli11 fmt libxlsxwriter utf8proc isa-l sqlite libmicrohttpd gnutls
TEST_PACKAGES = libgtest-dev libgmock-dev librapidcheck-dev libcpp-httplib-dev libbrotli-dev \
  openssl time
# A test that lacks one of these is skipped.
OPTIONAL_TEST_PACKAGES = git libreoffice-calc zsh fish man-db bsdutils $(BROWSER_PACKAGES) \
  $(PACKAGING_PACKAGES) skopeo
# Ubuntu has these only as snaps, so the tests of the page are skipped there.
BROWSER_PACKAGES = $(if $(shell grep -sx ID=debian /etc/os-release),chromium chromium-driver \
  firefox-esr)
PACKAGING_PACKAGES = dpkg-dev patchelf

CORES = $(shell getconf _NPROCESSORS_ONLN)
SPEEDUPS = $(if $(shell command -v ccache),-DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
# Without these, ccache keeps nothing that uses a precompiled header.
export CCACHE_SLOPPINESS ?= pch_defines,time_macros
export CCACHE_DEPEND ?= 1
CONFIGURE = cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING $(SPEEDUPS) $(CMAKE_FLAGS)
CLANG = -DCMAKE_CXX_COMPILER=$$(command -v clang++-22 || echo clang++)
COMPILE = cmake --build $(BUILD) -j $(CORES)
# Under sudo, building again would leave root's files in the user's build folder.
BUILT_BY_ANOTHER = $(shell test -e $(BUILD)/snug && ! test -O $(BUILD) && echo yes)

OWN_ARCH = $(shell dpkg --print-architecture 2>/dev/null)
IS_CROSS = $(filter-out $(OWN_ARCH),$(ARCH))
TRIPLET = $(if $(filter arm64,$(ARCH)),aarch64,x86_64)-linux-gnu
SYSROOT = $(CURDIR)/.tools/sysroot-$(ARCH)
CROSS_BUILD = $(BUILD)/$(ARCH)

.PHONY: all demo install uninstall package test sanitize bench fuzz lint format clean \
  image cross-program test-arm64 \
  test-programs sanitized-programs build-packages test-packages clang-packages
.NOTPARALLEL:

all: build-packages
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

image: $(if $(IS_CROSS),cross-program,all)
	@scripts/package-image $(if $(IS_CROSS),$(CROSS_BUILD),$(BUILD))/snug "$(DIST)" \
	  $(if $(IS_CROSS),"$(SYSROOT)")

cross-program:
	$(if $(filter amd64 arm64,$(ARCH)),,$(error ARCH is '$(ARCH)'. Use amd64 or arm64))
	@scripts/install-packages g++-$(subst _,-,$(TRIPLET)) cmake ninja-build pkg-config
	@scripts/make-sysroot $(ARCH) "$(SYSROOT)" libc6-dev $(LIBRARY_PACKAGES)
	@cmake -S . -B $(CROSS_BUILD) -G Ninja --log-level=WARNING --toolchain cmake/cross.cmake \
	  -DSNUG_TRIPLET=$(TRIPLET) -DCMAKE_SYSROOT="$(SYSROOT)" $(SPEEDUPS) $(CMAKE_FLAGS)
	@cmake --build $(CROSS_BUILD) -j $(CORES) --target snug

# Apart from `make test`, since it builds everything once more.
test-arm64: all
	@scripts/install-packages qemu-user
	@$(MAKE) --no-print-directory image ARCH=arm64
	scripts/test-arm64 $(BUILD)/snug "$(DIST)"

test: test-programs
	@scripts/run-tests $(BUILD)

test-programs: test-packages
	@scripts/install-servers
	@$(CONFIGURE) -DSNUG_TESTS=ON
	@$(COMPILE)

sanitize sanitized-programs: BUILD = build-asan
sanitize: sanitized-programs
	@scripts/run-tests $(BUILD)

sanitized-programs: test-packages clang-packages
	@scripts/install-servers
	@$(CONFIGURE) $(CLANG) -DSNUG_TESTS=ON -DSNUG_SANITIZE=ON
	@$(COMPILE)

bench: test-packages
	@scripts/install-servers
	@$(CONFIGURE) -DSNUG_TESTS=ON
	@$(COMPILE) --target snug_bench
	$(BUILD)/snug_bench $(BENCH_FLAGS)

fuzz: BUILD = build-fuzz
fuzz: build-packages clang-packages
	@scripts/install-packages time
	@$(CONFIGURE) $(CLANG) -DSNUG_FUZZ=ON -DSNUG_SANITIZE=ON
	@$(COMPILE) --target snug_fuzz
	scripts/fuzz $(FUZZ_SECONDS) $(FUZZ_TARGETS)

lint: test-packages
	@scripts/lint

format:
	@scripts/lint --format

clean:
	rm -rf build build-*

build-packages:
ifeq ($(shell uname),Darwin)
	@brew list $(HOMEBREW_PACKAGES) >/dev/null 2>&1 || \
	  printf 'snug needs these packages:\n  brew install %s\n' "$(HOMEBREW_PACKAGES)" >&2
	@test -d .tools/dtl || printf 'snug needs the headers of dtl, which Homebrew lacks:\n  %s\n' \
	  "git clone https://github.com/cubicdaiya/dtl .tools/dtl" >&2
else
	@scripts/install-packages $(BUILD_PACKAGES)
	@scripts/install-packages --optional ccache
endif

test-packages: build-packages
	@scripts/install-packages $(TEST_PACKAGES)
	@scripts/install-packages --optional $(OPTIONAL_TEST_PACKAGES)

# Debian 12's own Clang is too old for C++20, so it has a newer one under another name.
clang-packages:
	@scripts/install-packages clang-22 libclang-rt-22-dev 2>/dev/null || \
	  scripts/install-packages clang libclang-rt-dev

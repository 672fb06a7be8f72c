# Installing, and the source tarball. Included by the Makefile.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib

# pkg-config needs whole paths, and not every shell expands a ~ that follows an =.
in_home = $(if $(filter ~ ~/%,$(firstword $(1))),$(HOME)$(patsubst ~%,%,$(1)))
whole_path = $(if $(filter-out /%,$(firstword $(1))),$(or $(call in_home,$(1)),$(CURDIR)/$(1)),$(1))
override PREFIX := $(call whole_path,$(PREFIX))
override LIBDIR := $(call whole_path,$(LIBDIR))
PC_FILE = $(DESTDIR)$(LIBDIR)/pkgconfig/chunksim.pc

# Each entry is FOLDER:PATTERN, for files that are installed as they are.
INSTALLED_AS_IS := \
	include/chunksim:sim/include/chunksim/*.h \
	share/man/man1:tools/package/chunksim.1 \
	share/chunksim/examples:scenarios/examples/*.* \
	share/chunksim/examples/site:scenarios/examples/site/* \
	share/chunksim/plugins:tools/plugins/*.* \
	share/chunksim/embedding:tools/embedding/*.c \
	share/doc/chunksim:docs/*.*
folder_of = $(DESTDIR)$(PREFIX)/$(firstword $(subst :, ,$(1)))
files_of = $(wildcard $(lastword $(subst :, ,$(1))))
COMPLETION = $(DESTDIR)$(PREFIX)/share/bash-completion/completions/chunksim

.PHONY: install uninstall dist check-install

install: all ## install under PREFIX (/usr/local), staged in DESTDIR if that is set
	install -D -m 755 $(BUILD)/chunksim '$(DESTDIR)$(PREFIX)/bin/chunksim'
	install -D -m 644 -t '$(DESTDIR)$(LIBDIR)' $(BUILD)/libchunksim.a $(BUILD)/$(SONAME)
	ln -sf $(SONAME) '$(DESTDIR)$(LIBDIR)/libchunksim.so'
	install -d '$(DESTDIR)$(LIBDIR)/pkgconfig'
	{ printf '%s\n' 'prefix=$(PREFIX)' 'libdir=$(LIBDIR)' | sed 's/[ #]/\\&/g' && \
		sed 's|@VERSION@|$(VERSION)|; s|@LIBS@|$(LIBS)|' tools/package/chunksim.pc.in; } >'$(PC_FILE)'
	chmod 644 '$(PC_FILE)'
	install -D -m 644 tools/package/completion.bash '$(COMPLETION)'
	@$(foreach entry,$(INSTALLED_AS_IS), \
		install -D -m 644 -t '$(call folder_of,$(entry))' $(call files_of,$(entry)) &&) true

uninstall: ## remove what install put there
	rm -f '$(DESTDIR)$(PREFIX)/bin/chunksim' '$(COMPLETION)' $(foreach file,libchunksim.a \
		libchunksim.so $(SONAME) pkgconfig/chunksim.pc,'$(DESTDIR)$(LIBDIR)/$(file)')
	@rm -f $(foreach entry,$(INSTALLED_AS_IS),$(foreach file,$(call files_of,$(entry)), \
		'$(call folder_of,$(entry))/$(notdir $(file))'))
	@for folder in include/chunksim share/chunksim share/doc/chunksim; do \
		[ ! -d '$(DESTDIR)$(PREFIX)'/$$folder ] || \
		find '$(DESTDIR)$(PREFIX)'/$$folder -depth -type d -empty -delete; done

dist: ## make a source tarball in the build folder
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/chunksim-$(VERSION).tar.gz --transform 's,^,chunksim-$(VERSION)/,' \
		--sort=name --owner=0 --group=0 --exclude=__pycache__ --exclude='*.so' \
		Makefile README.md .ci .clang-format .clang-tidy .flake8 .gitignore \
		bench docs model scenarios sim tests tools

check-install: dist ## install from the tarball and from a clone, and follow the tutorial there
	sh tests/check_install.sh $(BUILD)/chunksim-$(VERSION).tar.gz

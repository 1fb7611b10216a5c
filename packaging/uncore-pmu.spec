# SPDX-License-Identifier: GPL-2.0-only

Name:           uncore-pmu
Version:        0.1.0
Release:        1%{?dist}
Summary:        Uncore performance counters of servers, for perf
# The other licenses are those of the event tables: see CREDITS.
License:        GPL-2.0-only AND BSD-3-Clause AND MIT
# "make rpm" writes this archive.
Source0:        %{name}-%{version}.tar.gz
ExclusiveArch:  x86_64

BuildRequires:  gcc
BuildRequires:  libcsv-devel
BuildRequires:  make
BuildRequires:  pkgconfig(gio-2.0) >= 2.56
BuildRequires:  pkgconfig(jansson)
BuildRequires:  pkgconfig(libmicrohttpd)
BuildRequires:  pkgconfig(libpci)
BuildRequires:  pkgconfig(ncurses)
BuildRequires:  systemd-rpm-macros

Requires:       %{name}-dkms = %{version}-%{release}
Recommends:     gnuplot
Recommends:     hwdata
Recommends:     perf

%global common_description %{expand:
Counts memory, cache, link and PCIe traffic on Intel servers, and the sources
of loads on AMD ones, by event name and with totals for each socket.}

%description %{common_description}

This package holds uncorectl, the manual, and the tests that check the driver
on a real machine.

%package        dkms
Summary:        Uncore performance counters of servers, for perf (DKMS source)
BuildArch:      noarch
Requires:       dkms
Requires:       kmod
Requires:       util-linux
Requires(preun): dkms

%description    dkms %{common_description}

This package holds the source of the uncore_pmu and ibs_nb modules. Where
uncore_pmu can load, it takes over from the kernel's intel_uncore driver.

%prep
%autosetup

%build
%set_build_flags
%make_build installables

%install
%make_install PREFIX=%{_prefix}
install -m 755 packaging/register %{buildroot}%{_prefix}/libexec/%{name}
# It is packaged as a license.
rm %{buildroot}%{_datadir}/doc/%{name}/CREDITS

%check
# The other tests boot emulated servers, which they first fetch.
./uncorectl --version | grep -F %{version}

%post
%systemd_post uncorectl-export.service

%preun
%systemd_preun uncorectl-export.service

%postun
%systemd_postun_with_restart uncorectl-export.service

# An upgrade runs the old package's preun before the new one's posttrans, so that this
# order also holds when only the release changes. Through an upgrade the loaded driver
# keeps counting, until its successor is built.
%preun dkms
%{_prefix}/libexec/%{name}/register forget %{version} || :
if [ "$1" -eq 0 ]; then
    %{_prefix}/libexec/%{name}/hand-over stop || :
fi

%posttrans dkms
%{_prefix}/libexec/%{name}/register add %{version} || :

%files
%license LICENSE sysfs-events/CREDITS
%{_bindir}/uncorectl
%{_prefix}/sbin/uncore-pmu-report
%{_prefix}/libexec/%{name}-selftests/
%{_unitdir}/uncorectl-export.service
%{_datadir}/%{name}/
%dir %{_datadir}/bash-completion
%dir %{_datadir}/bash-completion/completions
%{_datadir}/bash-completion/completions/uncorectl
%{_datadir}/doc/%{name}/
%{_mandir}/man1/uncorectl.1*
%{_mandir}/man8/uncore-pmu-report.8*

%files dkms
%license LICENSE sysfs-events/CREDITS
%{_prefix}/lib/modprobe.d/%{name}.conf
%{_prefix}/libexec/%{name}/
%{_usrsrc}/%{name}-%{version}/

%changelog
* Mon Jan 04 2027 uncore-pmu maintainers - 0.1.0-1
- First package.

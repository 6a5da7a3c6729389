# Collects a snapshot of each host into hosts/ beside this file: ansible-playbook -i INVENTORY collect.yml
- name: Collect snapshots for cronlint
  hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: Make a private directory for the snapshots
      ansible.builtin.file:
        path: "{{ playbook_dir }}/hosts"
        state: directory
        mode: "0700"
      delegate_to: localhost
      become: false
      run_once: true

    - name: Make a private directory on the host
      ansible.builtin.tempfile:
        state: directory
      register: scratch

    - name: Take the snapshot, and leave nothing behind
      block:
        - name: Take it
          ansible.builtin.command:
            argv: [cronlint, snapshot, -o, "{{ scratch.path }}/snapshot.tgz"]
          changed_when: false

        - name: Fetch it
          ansible.builtin.fetch:
            src: "{{ scratch.path }}/snapshot.tgz"
            dest: "{{ playbook_dir }}/hosts/{{ inventory_hostname }}.tgz"
            flat: true
      always:
        - name: Remove it from the host
          ansible.builtin.file:
            path: "{{ scratch.path }}"
            state: absent

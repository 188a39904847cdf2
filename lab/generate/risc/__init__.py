"""The assembly for OpenRISC and RV32: python -m lab.generate.risc"""
